# /// script
# requires-python = "==3.11.*"
# dependencies = ["tenacity==9.0.0"]
#
# [tool.uv]
# exclude-newer = "2025-02-25"
#
# [tool.triage]
# title = "A retried function's statistics stay empty"
# issues = ["https://github.com/jd/tenacity/issues/517"]
# axes = { tenacity = "" }
# ///
import tenacity

outcomes = [OSError(), OSError()]


@tenacity.retry(stop=tenacity.stop_after_attempt(5))
def connect():
    if outcomes:
        raise outcomes.pop()


connect()
statistics = connect.retry.statistics
assert statistics.get("attempt_number") == 3, f"the statistics are {statistics}"
