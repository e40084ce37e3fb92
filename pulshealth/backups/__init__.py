"""Backups and restores. docs/operating.md describes the file."""
