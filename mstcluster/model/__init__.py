"""The saved model: its file, its cluster numbers, and the checks of new rows against it."""
