"""All of one person's health data, as batches of the sync protocol."""
