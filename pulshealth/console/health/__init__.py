"""The pages that a relative reads."""
