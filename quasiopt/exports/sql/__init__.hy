"A strategy as one SQL expression, for SQLite and DuckDB."
