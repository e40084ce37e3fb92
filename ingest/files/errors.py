class BadExport(Exception):
    """The import cannot continue. The message is shown to the person who supplied the file."""


class ImportUndone(Exception):
    """Somebody chose Undo while the import was running."""
