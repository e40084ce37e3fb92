class BadExport(Exception):
    """The import cannot continue. The message is shown to the person who supplied the file."""
