"""The built-in specs."""
