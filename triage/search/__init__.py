"""Pure: outcomes in, the next cells or the ranges out."""
