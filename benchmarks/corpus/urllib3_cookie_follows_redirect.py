# /// script
# requires-python = "==3.9.*"
# dependencies = ["urllib3==1.26.16"]
#
# [tool.uv]
# exclude-newer = "2023-10-02"
#
# [tool.triage]
# title = "The Cookie header follows a redirect to another host"
# axes = { urllib3 = ">=1.16" }
# ///
import io

import urllib3

sent = {}


def answer(pool, method, url, headers=None, **options):
    """Stands in for the wire: the first host redirects to the second."""
    sent[pool.host] = {name.lower() for name in headers}
    if pool.host == "first.invalid":
        return urllib3.HTTPResponse(io.BytesIO(), {"location": "http://second.invalid/"}, 302)
    return urllib3.HTTPResponse(io.BytesIO(), {}, 200)


urllib3.HTTPConnectionPool.urlopen = answer
urllib3.PoolManager().request("GET", "http://first.invalid/", headers={"Cookie": "a=1", "X-Trace": "7"})
assert "x-trace" in sent["second.invalid"]
assert "cookie" not in sent["second.invalid"], "the second host was given the first host's cookie"
