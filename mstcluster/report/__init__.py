"""Results as people and scripts read them: summaries, JSON and plots."""
