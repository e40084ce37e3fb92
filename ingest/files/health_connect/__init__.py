"""The database that Android's Health Connect exports."""
