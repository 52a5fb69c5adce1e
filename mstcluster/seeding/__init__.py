"""Ways to choose starting centers."""
