"""Compiled building blocks: vector arithmetic, distances, nearest centers, exact sums."""
