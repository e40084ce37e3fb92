"""The routes that the phone calls."""
