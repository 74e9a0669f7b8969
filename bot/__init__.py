"""modgate: a Reddit moderation bot that has to earn the right to act."""
