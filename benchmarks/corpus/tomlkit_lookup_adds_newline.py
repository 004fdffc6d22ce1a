# /// script
# requires-python = "==3.10.*"
# dependencies = ["tomlkit==0.12.4"]
#
# [tool.uv]
# exclude-newer = "2024-04-20"
#
# [tool.triage]
# title = "Reading a table that is split across a document adds a blank line to it"
# issues = ["https://github.com/python-poetry/tomlkit/issues/343"]
# axes = { tomlkit = ">=0.5" }
# ///
import tomlkit

TEXT = "[tool.lint.rules.extra]\n[project]\n[tool.lint.format]\n"
document = tomlkit.parse(TEXT)
assert "lint" in document["tool"]
assert tomlkit.dumps(document) == TEXT, f"a lookup changed the text to {tomlkit.dumps(document)!r}"
