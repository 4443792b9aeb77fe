"""From a layout to an .xlsx file."""
