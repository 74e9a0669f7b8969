"""The only package that speaks to Reddit. `bot.reddit.client.Reddit` is its interface.

`limits`, `scopes`, `values` and `parse` can be imported without loading PRAW.
"""
