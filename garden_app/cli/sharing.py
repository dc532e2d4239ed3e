"""The command that publishes a garden."""
