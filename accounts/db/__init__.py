"""What differs between SQLite and PostgreSQL. It lives in the lowest app so that every app can use it."""
