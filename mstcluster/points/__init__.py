"""Weighted points in partitions, and the passes that measure and sample them."""
