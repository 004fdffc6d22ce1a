# /// script
# requires-python = "==3.11.*"
# dependencies = ["httpx==0.28.1"]
#
# [tool.uv]
# exclude-newer = "2025-04-17"
#
# [tool.triage]
# title = "Passing params to httpx drops the query that the address had"
# issues = ["https://github.com/encode/httpx/issues/3550"]
# axes = { httpx = "" }
# ///
import sys

import httpx

if not hasattr(httpx, "Request"):
    sys.exit(125)

url = str(httpx.Request("GET", "http://shop.invalid/items?colour=red", params={"page": "3"}).url)
assert set(url.partition("?")[2].split("&")) == {"colour=red", "page=3"}, f"the request goes to {url}"
