class Skip(Exception):
    """One row of the input cannot be stored. The message gives the reason, and holds no health value."""
