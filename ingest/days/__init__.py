"""Daily values: one number per type and local day."""
