"""Reads a takeout. `ingest/takeout/` writes one."""
