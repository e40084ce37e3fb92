"""What differs between SQLite and PostgreSQL. This package knows nothing about health data."""
