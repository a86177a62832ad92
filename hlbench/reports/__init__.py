"""From scores to comparisons, tables and pages."""
