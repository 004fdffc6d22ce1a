# /// script
# requires-python = "==3.12.*"
# dependencies = ["pyjwt==2.10.0"]
#
# [tool.uv]
# exclude-newer = "2024-11-23"
#
# [tool.triage]
# title = "PyJWT accepts a token whose issuer is only a part of the expected one"
# issues = ["https://github.com/jpadilla/pyjwt/issues/1020"]
# axes = { pyjwt = ">=1.0" }
# ///
import jwt

KEY = "k" * 40
EXPECTED = "urn:billing:production"


def accepted(issuer):
    token = jwt.encode({"iss": issuer}, KEY, algorithm="HS256")
    try:
        jwt.decode(token, KEY, algorithms=["HS256"], issuer=EXPECTED)
    except jwt.InvalidIssuerError:
        return False
    return True


issuers = [issuer for issuer in (EXPECTED, "urn:billing", "urn:other") if accepted(issuer)]
assert issuers == [EXPECTED], f"accepted {issuers}"
