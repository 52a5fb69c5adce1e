"""The prepared rows, held in partitions, and the passes over them."""
