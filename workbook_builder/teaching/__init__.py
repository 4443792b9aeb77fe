"""Making a class's workbooks, and marking them."""
