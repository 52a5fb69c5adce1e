"""CSV and Parquet, read into Arrow tables and written back."""
