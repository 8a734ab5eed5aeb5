"""Finding a model's quote in the text that it claims to come from."""

_QUOTE_MARKS = frozenset("'\"`\u2018\u2019\u201a\u201c\u201d\u201e\u00ab\u00bb")


def find_quote(quote: str, text: str) -> tuple[int, int] | None:
    """Its span in the text. Only white space, case and quote marks may differ."""
    needle = "".join(letter for _, letter in _letters(quote))
    letters = _letters(text)
    start = "".join(letter for _, letter in letters).find(needle)
    if not needle or start < 0:
        return None
    return letters[start][0], letters[start + len(needle) - 1][0] + 1


def _letters(text: str) -> list[tuple[int, str]]:
    return [
        (index, letter)
        for index, character in enumerate(text)
        if not character.isspace() and character not in _QUOTE_MARKS
        for letter in character.casefold()
    ]
