"""What a person does to memories by hand, as plans."""
