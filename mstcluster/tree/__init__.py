"""The exact minimum spanning tree, and the ways to cut it."""
