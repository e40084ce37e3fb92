"""From query results to what the browser draws."""
