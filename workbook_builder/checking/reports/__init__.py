"""A report as text, JUnit XML or HTML."""
