"""What people are shown of the store, for the terminal, modmail and the console alike."""
