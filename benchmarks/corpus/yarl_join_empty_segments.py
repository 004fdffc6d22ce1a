# /// script
# requires-python = "==3.10.*"
# dependencies = ["yarl==1.9.4"]
#
# [tool.uv]
# exclude-newer = "2024-07-01"
#
# [tool.triage]
# title = "URL.join drops the empty segments of a path"
# issues = ["https://github.com/aio-libs/yarl/pull/1082"]
# axes = { yarl = ">=1.7" }
# ///
from yarl import URL

base = URL("https://archive.example/copy/https://site.example/docs/")
joined = str(base.join(URL("page")))
assert joined == "https://archive.example/copy/https://site.example/docs/page", joined
