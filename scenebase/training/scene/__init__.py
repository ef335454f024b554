"""Examples for the scene parser, made from texts and their graphs."""
