"""Two published approaches that learn from the graph of a whole image."""
