"""What the package index offers."""
