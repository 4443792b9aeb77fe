"""Checking a workbook that `build` wrote, after people have worked in it."""
