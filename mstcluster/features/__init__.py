"""From a table's columns to the points that are clustered, and back."""
