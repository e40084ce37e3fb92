"""Imports Apple Health's export.zip."""
