"""Known bugs shaped like real ones, for the matching rules that the site, `check` and the bot share."""

from dataclasses import replace

from tests.support.findings import plant
from triage.model.finding import Trial

SOFT_UNICODE = "cannot import name 'soft_unicode' from 'markupsafe' (markupsafe/__init__.py)"
METAVAR = "Parameter.make_metavar() missing 1 required positional argument: 'ctx'"


def known_bugs():
    soft, its_runs = plant(
        "soft",
        {"jinja2": "xXo", "markupsafe": "oXx"},
        message=SOFT_UNICODE,
        exception="ImportError",
        frames=("jinja2/defaults.py:<module>", "jinja2/filters.py:<module>"),
    )
    metavar, more_runs = plant(
        "metavar",
        {"typer": "xXoo", "click": "oXxx"},
        message=METAVAR,
        frames=("typer/rich_utils.py:rich_format_help", "typer/rich_utils.py:_print_options_panel"),
    )
    newest = Trial(
        "latest", "The newest releases", {"typer": "1.3", "click": "1.3"}, metavar.axes[0].cells["1.3"]
    )
    return [
        (replace(soft, title="soft"), its_runs),
        (replace(metavar, latest=newest), more_runs),
        plant(
            "app",
            {"starlette": "xXo", "httpx": "oXx"},
            frames=("starlette/testclient.py:__init__",),
            message="Client.__init__() got an unexpected keyword argument 'app'",
        ),
        plant("flag", {"click": "ooXo"}, message="a flag arrives as False", exception="AssertionError"),
        plant("one", {"orm": "oxxooxXxoo"}, message="no row for 'one'", exception="LookupError"),
        plant("two", {"orm": "oooooooXxo"}, message="no row for 'two'", exception="LookupError"),
        plant("walled", {"wall": "oX----"}, message="no 'door'", exception="LookupError"),
    ]
