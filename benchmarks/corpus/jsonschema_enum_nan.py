# /// script
# requires-python = "==3.11.*"
# dependencies = ["jsonschema==4.21.1"]
#
# [tool.uv]
# exclude-newer = "2024-02-16"
#
# [tool.triage]
# title = "jsonschema rejects NaN although the enum lists it"
# issues = ["https://github.com/python-jsonschema/jsonschema/issues/1223"]
# axes = { jsonschema = ">=2.4" }
# ///
import math

import jsonschema

validator = jsonschema.Draft4Validator({"enum": [1.5, math.nan]})
verdicts = [validator.is_valid(value) for value in (1.5, math.nan, 2.5)]
assert verdicts == [True, True, False], f"the verdicts are {verdicts}"
