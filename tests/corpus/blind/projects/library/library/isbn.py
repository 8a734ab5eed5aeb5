def normalise(text):
    return text.replace("-", "").replace(" ", "")


def is_valid(text):
    digits = normalise(text)
    if len(digits) != 13 or not digits.isdigit():
        return False
    total = sum(int(d) * (3 if i % 2 else 1) for i, d in enumerate(digits))
    return total % 10 == 0
