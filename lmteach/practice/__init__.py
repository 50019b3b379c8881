"""Self-study: checked exercises, hints and worked solutions."""
