"""Checking and comparing workbooks whose layout we do not know."""
