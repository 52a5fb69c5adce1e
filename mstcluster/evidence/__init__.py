"""How many clusters there are, and whether they hold. Finding out takes fits of its own."""
