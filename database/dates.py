"""Dates in raw SQL."""

from django.db import connection


def ordinal_of(column: str) -> str:
    """SQL for a date column's `date.toordinal()`. It saves making an object of each row's date."""
    if connection.vendor == "sqlite":
        return f"CAST(julianday({column}) - 1721424 AS INTEGER)"
    return f"({column} - DATE '0001-01-01' + 1)"
