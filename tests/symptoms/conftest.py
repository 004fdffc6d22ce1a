import pytest


@pytest.fixture
def releases(index):
    """Publishes 1.0, 1.1 and so on, each with this body of `work()`."""

    def publish(*bodies, package="lib", top=""):
        for minor, body in enumerate(bodies):
            opening, _, body = body.rpartition(" @@ ")
            code = f"import logging, os, subprocess, sys, time, warnings\n{top}\n{opening}\n"
            index.publish(package, f"1.{minor}", f"{code}def work():\n    {body}\n")

    return publish
