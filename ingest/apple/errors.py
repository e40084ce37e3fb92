class BadExport(Exception):
    """The import cannot go on. The message is for the person who gave the file."""


class Skip(Exception):
    """One row cannot be stored. The message is its reason in the report, and holds no health value."""
