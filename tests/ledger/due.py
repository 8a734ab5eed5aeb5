from bot.ledger import inbox


def due_units(connection, now):
    """In every lane, without the feeder's limits."""
    lanes = inbox.due_lanes(connection, now)
    return list(dict.fromkeys(key for lane in lanes for key in inbox.due_in(connection, lane, now, ())))
