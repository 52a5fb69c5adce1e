"""Cluster the rows of CSV and Parquet files, seeded from a minimum spanning tree."""

__version__ = "0.1.0"
