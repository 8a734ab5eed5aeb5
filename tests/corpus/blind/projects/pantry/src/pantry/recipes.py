from dataclasses import dataclass


@dataclass(frozen=True)
class Recipe:
    name: str
    servings: int
    ingredients: dict


def scale(recipe, servings):
    if servings < 1:
        raise ValueError("servings must be positive")
    factor = servings / recipe.servings
    amounts = {item: round(grams * factor, 1) for item, grams in recipe.ingredients.items()}
    return Recipe(recipe.name, servings, amounts)


def shopping_list(recipes, stock, today):
    needed = {}
    for recipe in recipes:
        for item, grams in recipe.ingredients.items():
            needed[item] = needed.get(item, 0) + grams
    missing = {}
    for item, grams in needed.items():
        short = grams - stock.available(item, today)
        if short > 0:
            missing[item] = short
    return missing


def render(missing):
    return "".join(f"- {item}: {grams:g} g\n" for item, grams in sorted(missing.items()))
