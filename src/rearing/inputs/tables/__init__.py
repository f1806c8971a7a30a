"""Users' tables: CSV, TSV and Excel."""
