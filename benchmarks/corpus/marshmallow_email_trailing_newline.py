# /// script
# requires-python = "==3.8.*"
# dependencies = ["marshmallow==3.5.0"]
#
# [tool.uv]
# exclude-newer = "2020-02-26"
#
# [tool.triage]
# title = "An email address that ends in a newline passes validation"
# issues = ["https://github.com/marshmallow-code/marshmallow/issues/1522"]
# axes = { marshmallow = ">=2.10" }
# ///
from marshmallow import ValidationError, validate

check = validate.Email()
check("ada@example.org")
accepted = []
for address in ["ada@example.org\n", "ada\n@example.org"]:
    try:
        check(address)
    except ValidationError:
        continue
    accepted.append(address)
assert not accepted, f"accepted: {accepted}"
