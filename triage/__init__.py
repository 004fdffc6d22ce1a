"""Finds the release that broke a script, and the one that fixed it, by running it.

The public interface is the `triage` command and its JSON. Every module here is private.
"""
