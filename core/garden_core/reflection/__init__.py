"""The reflection cycle."""
