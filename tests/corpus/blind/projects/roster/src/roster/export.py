HEADER = ("name", "role", "start", "hours")


def rows(schedule):
    for name, shift in schedule.entries():
        yield name, shift.role.value, f"{shift.start:%Y-%m-%d %H:%M}", f"{shift.hours:.2f}"


def to_csv(schedule):
    lines = [",".join(HEADER)]
    lines.extend(",".join(row) for row in rows(schedule))
    return "\n".join(lines) + "\n"


def summary(schedule):
    totals = {}
    for name, shift in schedule.entries():
        totals[name] = totals.get(name, 0) + shift.hours
    return totals
