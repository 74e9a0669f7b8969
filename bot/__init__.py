"""modgate: a Reddit moderation bot that proves itself before it acts."""
