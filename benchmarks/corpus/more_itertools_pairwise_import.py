# /// script
# requires-python = "==3.11.*"
# dependencies = ["more-itertools==11.0.0"]
#
# [tool.uv]
# exclude-newer = "2026-04-03"
#
# [tool.triage]
# title = "pairwise can no longer be imported from more_itertools"
# issues = ["https://github.com/more-itertools/more-itertools/issues/1141"]
# axes = { more-itertools = "" }
# ///
from more_itertools import pairwise

assert list(pairwise("abc")) == [("a", "b"), ("b", "c")]
