# /// script
# requires-python = "==3.8.*"
# dependencies = ["jinja2==2.11.3", "markupsafe==2.1.0"]
# ///
import jinja2

print(jinja2.Template("{{ 1 + 1 }}").render())
