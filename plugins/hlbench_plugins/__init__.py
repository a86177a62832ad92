"""The plugins that come with hlbench. They use the same public API as anyone's."""
