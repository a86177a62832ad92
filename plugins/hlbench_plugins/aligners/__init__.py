"""The bundled aligners."""
