"""How much of a real queue the bot takes: by replay, through PRAW, and on adverts."""
