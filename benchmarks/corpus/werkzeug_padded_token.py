# /// script
# requires-python = "==3.11.*"
# dependencies = ["werkzeug==2.3.3"]
#
# [tool.uv]
# exclude-newer = "2023-05-02"
#
# [tool.triage]
# title = "Werkzeug loses a bearer token that ends in an equals sign"
# issues = ["https://github.com/pallets/werkzeug/issues/2685"]
# axes = { werkzeug = ">=0.15" }
# ///
import sys

from werkzeug.datastructures import Authorization

if not hasattr(Authorization, "from_header"):
    sys.exit(125)

sent = ["YWJj", "YWJjZGU=", "YWJjZA=="]
read = [Authorization.from_header("Bearer " + token).token for token in sent]
assert read == sent, f"the tokens arrive as {read}"
