"""Finding memories and presenting them to an agent."""
