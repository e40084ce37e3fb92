"""Answers that are not JSON."""
