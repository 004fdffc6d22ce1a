"""The project's words as frozen dataclasses, and the file formats that users write."""
