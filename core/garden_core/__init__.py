"""The Memory Garden engine. Start from `garden_core.garden.Garden`."""
