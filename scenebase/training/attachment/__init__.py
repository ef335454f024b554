"""Training the attachment parser."""
