"""Compares names whatever their capitals and accents."""

import unicodedata


def plain_letters(text: str) -> str:
    """In lower case and without accents, so that "oxigeno" finds Oxígeno, and Übelkeit sorts under U."""
    parts = unicodedata.normalize("NFKD", text.casefold())
    return "".join(part for part in parts if not unicodedata.combining(part))
