"""The command that shows the app in a browser."""
