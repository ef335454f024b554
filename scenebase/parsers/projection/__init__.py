"""Word alignment, and mentions and attachments carried over to translations."""
