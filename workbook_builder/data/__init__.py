"""Users' files, reduced to risk tables."""
