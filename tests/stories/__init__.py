"""Whole conversations. As a package, it has its server stopped once its tests are over."""
