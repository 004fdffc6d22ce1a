"""Interpreters, cell to lock, lock to virtualenv, and the disk budget."""
