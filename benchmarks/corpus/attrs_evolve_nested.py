# /// script
# requires-python = "==3.9.*"
# dependencies = ["attrs==21.1.0"]
#
# [tool.uv]
# exclude-newer = "2021-05-07"
#
# [tool.triage]
# title = "attr.evolve cannot replace a field that holds another attrs object"
# issues = ["https://github.com/python-attrs/attrs/issues/804"]
# axes = { attrs = "" }
# ///
import sys

import attr

if not hasattr(attr, "evolve"):
    sys.exit(125)

Address = attr.make_class("Address", ["town"])
Person = attr.make_class("Person", ["home"])
moved = attr.evolve(Person(Address("Leeds")), home=Address("York"))
assert moved.home.town == "York"
