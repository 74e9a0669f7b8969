"""The demo and the sandbox: a made-up subreddit, and the real bot at work in it."""
