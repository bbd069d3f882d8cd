"""The store: one DuckDB file that gathers many exports."""
