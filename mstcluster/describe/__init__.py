"""What can be said of a clustering: its centers, its scores, and whether its K is clear."""
