"""One module for each question and each of its steps. They ask the oracle, and know nothing of uv or SQLite."""
