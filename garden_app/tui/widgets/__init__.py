"""Parts that the tabs are built from."""
