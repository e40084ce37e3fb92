"""Tables of readings, as CSV or XLSX: those of makers, our own downloads and anybody's sheet."""
