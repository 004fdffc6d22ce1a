"""Deriving, comparing and matching findings. Pure."""
