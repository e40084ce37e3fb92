"""The report that is printed for a doctor."""
