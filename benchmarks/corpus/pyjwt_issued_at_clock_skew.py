# /// script
# requires-python = "==3.9.*"
# dependencies = ["pyjwt==2.6.0"]
#
# [tool.uv]
# exclude-newer = "2022-11-06"
#
# [tool.triage]
# title = "A fresh token is refused when the issuer's clock runs ahead"
# issues = ["https://github.com/jpadilla/pyjwt/issues/824"]
# axes = { pyjwt = ">=1.0" }
# ///
import time

import jwt

KEY = "k" * 40
token = jwt.encode({"user": "ada", "iat": int(time.time()) + 60}, KEY, algorithm="HS256")
refusal = None
try:
    jwt.decode(token, KEY, algorithms=["HS256"])
except jwt.InvalidTokenError as error:
    if "iat" not in str(error):
        raise
    refusal = error
assert refusal is None, f"a token issued a minute ahead is refused: {refusal}"
