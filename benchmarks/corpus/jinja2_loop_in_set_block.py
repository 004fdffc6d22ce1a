# /// script
# requires-python = "==3.9.*"
# dependencies = ["jinja2==3.0.0"]
#
# [tool.uv]
# exclude-newer = "2021-05-13"
#
# [tool.triage]
# title = "A Jinja template with a loop inside a set block does not compile"
# issues = ["https://github.com/pallets/jinja/issues/1427"]
# axes = { jinja2 = ">=2.8" }
# ///
import jinja2

source = "{% set row %}{% for cell in cells %}[{{ cell }}]{% endfor %}{% endset %}{{ row }}"
assert jinja2.Template(source).render(cells="ab") == "[a][b]"
