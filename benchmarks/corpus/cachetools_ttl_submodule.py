# /// script
# requires-python = "==3.9.*"
# dependencies = ["cachetools==4.2.3"]
#
# [tool.uv]
# exclude-newer = "2021-09-30"
#
# [tool.triage]
# title = "No module named 'cachetools.ttl'"
# axes = { cachetools = ">=1.0" }
# ///
from cachetools.ttl import TTLCache

cache = TTLCache(maxsize=2, ttl=600)
cache["a"] = 1
assert cache["a"] == 1
