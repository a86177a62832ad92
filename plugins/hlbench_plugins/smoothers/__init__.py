"""The bundled smoothers."""
