"""The risk in a group's value: sheets that the `paper` and `analyst` templates share."""
