"""What the scenarios share. A change to any file here makes their observations stale."""

import os
import sys

os.environ["HF_HUB_OFFLINE"] = "1"

DEVICE = os.environ.get("TRIAGE_DEVICE", "cpu")
WORKAROUND = os.environ.get("TRIAGE_WORKAROUND", "")


def does_not_apply(reason):
    print(reason)
    sys.exit(125)
