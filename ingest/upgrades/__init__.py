"""Repairs of the rows that earlier releases stored."""
