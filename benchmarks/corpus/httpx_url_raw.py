# /// script
# requires-python = "==3.10.*"
# dependencies = ["httpx==0.23.1"]
#
# [tool.uv]
# exclude-newer = "2022-11-28"
#
# [tool.triage]
# title = "An httpx URL has no attribute 'raw'"
# issues = ["https://github.com/encode/httpx/issues/2462"]
# axes = { httpx = "" }
# ///
import sys

import httpx

if not hasattr(httpx.URL, "raw_path"):
    print("this release has no byte-level view of a URL")
    sys.exit(125)

scheme, host, port, target = httpx.URL("https://example.org:8443/a?b=1").raw
assert (scheme, host, port, target) == (b"https", b"example.org", 8443, b"/a?b=1")
