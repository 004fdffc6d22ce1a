# /// script
# requires-python = "==3.10.*"
# dependencies = ["jinja2==3.1.5"]
#
# [tool.uv]
# exclude-newer = "2025-01-10"
#
# [tool.triage]
# title = "Jinja lists a variable as undeclared although every branch sets it"
# issues = ["https://github.com/pallets/jinja/issues/2069"]
# axes = { jinja2 = ">=2.8" }
# ///
from jinja2 import Environment, meta

source = (
    "{% if n > 9 %}{% set size = 'L' %}{% elif n > 4 %}{% set size = 'M' %}"
    "{% else %}{% set size = 'S' %}{% endif %}{{ size }}"
)
needed = meta.find_undeclared_variables(Environment().parse(source))
assert needed == {"n"}, f"the template is said to need {sorted(needed)}"
