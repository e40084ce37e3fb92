"""What every import needs, whatever its format: slices, merging with stored rows, reports and uploads."""
