"""One module for each worksheet: every formula beside the oracle's values for it."""
