"""The passes over an input's tables: survey them, prepare their points, write them back."""
