"""Findings as sentences, tables, Markdown and JSON."""
