from pathlib import Path

import pytest

from pantry.recipes import render, scale, shopping_list

DATA = Path(__file__).parents[1] / "data"


def test_scale_up(scones):
    bigger = scale(scones, 8)
    assert bigger.servings == 8
    assert bigger.ingredients == {"flour": 600, "butter": 200, "cream": 250}


def test_scale_keeps_a_decimal(scones):
    assert scale(scones, 2).ingredients["cream"] == 62.5


def test_scale_rejects_zero(scones):
    with pytest.raises(ValueError):
        scale(scones, 0)


def test_list_leaves_out_what_is_stocked(scones, stock, today):
    assert shopping_list([scones], stock, today) == {"cream": 125}


def test_rendered_list(scones, stock, today):
    text = render(shopping_list([scones, scones], stock, today))
    assert text == (DATA / "list.txt").read_text()
