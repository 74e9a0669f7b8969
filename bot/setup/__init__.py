"""The questions, the login and the file behind `modgate init`."""
