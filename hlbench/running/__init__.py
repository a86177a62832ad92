"""Build plugins, run them over documents, and score what they answer."""
