"""What each release of a package defines and uses, read from its source. Nothing is installed or run."""
