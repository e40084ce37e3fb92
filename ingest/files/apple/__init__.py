"""Parses Apple Health's export.zip into slices. Storing them is the job of `ingest.importing`."""
