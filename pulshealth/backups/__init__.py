"""Backups and restores. docs/backups.md describes the file."""
