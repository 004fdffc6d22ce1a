"""What users bring, each made into a Subject: a scenario, a script, a command or a notebook."""
