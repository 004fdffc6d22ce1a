# /// script
# requires-python = "==3.10.*"
# dependencies = ["sqlalchemy==2.0.19"]
#
# [tool.uv]
# exclude-newer = "2023-08-09"
#
# [tool.triage]
# title = "An unpickled JSON column can no longer be indexed"
# issues = ["https://github.com/sqlalchemy/sqlalchemy/issues/10213"]
# axes = { sqlalchemy = ">=1.4.23,<2.0.40" }
# ///
import pickle

import sqlalchemy as sa

column = sa.Table("events", sa.MetaData(), sa.Column("payload", sa.JSON())).c.payload
expected = type(column["kind"].type)
copy = pickle.loads(pickle.dumps(column))
assert type(copy["kind"].type) is expected
