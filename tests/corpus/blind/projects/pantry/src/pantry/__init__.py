"""Recipes, stock and shopping lists."""
