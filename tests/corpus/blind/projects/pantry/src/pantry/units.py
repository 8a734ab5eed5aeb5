MASS = {"g": 1.0, "kg": 1000.0, "oz": 28.35}
VOLUME = {"ml": 1.0, "l": 1000.0, "tsp": 5.0, "cup": 240.0}


class UnitError(ValueError):
    pass


def _table(unit):
    for table in (MASS, VOLUME):
        if unit in table:
            return table
    raise UnitError(f"unknown unit: {unit}")


def convert(amount, source, target):
    table = _table(source)
    if table is not _table(target):
        raise UnitError(f"cannot convert {source} to {target}")
    return round(amount * table[source] / table[target], 2)


def parse_quantity(text):
    number, unit = text.split()
    _table(unit)
    return float(number), unit
