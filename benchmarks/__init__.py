"""Whole-process timings, side by side with the peers."""
