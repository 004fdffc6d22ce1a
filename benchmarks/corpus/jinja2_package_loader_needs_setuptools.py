# /// script
# requires-python = "==3.9.*"
# dependencies = ["jinja2==2.11.2", "markupsafe==1.1.1"]
#
# [tool.uv]
# exclude-newer = "2020-04-16"
#
# [tool.triage]
# title = "PackageLoader fails where setuptools is not installed"
# issues = ["https://github.com/pallets/jinja/issues/1192"]
# axes = { jinja2 = ">=2.7.3" }
# ///
import importlib.util
import pathlib
import sys
import tempfile

import jinja2

if importlib.util.find_spec("pkg_resources"):
    print("this environment has setuptools")
    sys.exit(125)

root = pathlib.Path(tempfile.mkdtemp())
(root / "shop" / "templates").mkdir(parents=True)
(root / "shop" / "__init__.py").write_text("")
(root / "shop" / "templates" / "page.txt").write_text("{{ 1 + 1 }}")
sys.path.insert(0, str(root))
environment = jinja2.Environment(loader=jinja2.PackageLoader("shop"))
assert environment.get_template("page.txt").render() == "2"
