# /// script
# requires-python = "==3.9.*"
# dependencies = ["requests==2.27.0"]
#
# [tool.uv]
# exclude-newer = "2022-01-05"
#
# [tool.triage]
# title = "Requests drops the user and password from a proxy's address"
# issues = ["https://github.com/psf/requests/issues/6030"]
# axes = { requests = ">=2.16" }
# ///
from requests.utils import prepend_scheme_if_needed

proxies = ["http://gate.invalid:3128", "http://ann:word@gate.invalid:3128"]
used = [prepend_scheme_if_needed(proxy, "http") for proxy in proxies]
assert used == proxies, f"the proxies become {used}"
