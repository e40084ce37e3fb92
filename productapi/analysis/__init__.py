"""Pure functions over numbers. They know neither the database nor Django."""
