"""Joins search, probe and store."""
