"""Reads zips and gzip files, also inside each other, within limits."""
