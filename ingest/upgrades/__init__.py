"""Repairs of the rows that earlier releases stored. `steps.py` lists them; `repairs.py` runs them."""
