"""A pull request as a whole: the features before this one, joined into one decision and one standing."""
