"""Fitbit's part of a Google Takeout."""
