# /// script
# requires-python = "==3.9.*"
# dependencies = ["marshmallow==3.12.0"]
#
# [tool.uv]
# exclude-newer = "2021-05-11"
#
# [tool.triage]
# title = "A marshmallow schema with a field named parent cannot be made"
# issues = ["https://github.com/marshmallow-code/marshmallow/issues/1808"]
# axes = { marshmallow = ">=3.0" }
# ///
from marshmallow import Schema, fields


class Comment(Schema):
    parent = fields.Integer()
    posted = fields.Date()


assert set(Comment().fields) == {"parent", "posted"}
