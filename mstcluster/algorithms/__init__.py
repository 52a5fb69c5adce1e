"""The clustering algorithms, one to a file."""
