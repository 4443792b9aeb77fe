"""Recalculating a workbook, and finding which cell is wrong."""
