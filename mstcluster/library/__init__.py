"""The public functions and what they return. The commands call these and nothing beneath."""
