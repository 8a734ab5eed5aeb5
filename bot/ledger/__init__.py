"""The store: inbox, events and outbox."""
