"""A made-up household, for looking around before any phone is paired."""
