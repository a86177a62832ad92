"""The bundled highlighters."""
