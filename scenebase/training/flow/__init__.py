"""Training the flow parser."""
