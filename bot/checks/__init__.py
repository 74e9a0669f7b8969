"""Find out, before it matters, whether the bot has what its settings need."""
