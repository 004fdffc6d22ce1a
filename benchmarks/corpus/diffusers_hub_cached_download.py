# /// script
# requires-python = "==3.10.*"
# dependencies = ["diffusers==0.24.0", "huggingface-hub==0.26.2"]
#
# [tool.uv]
# exclude-newer = "2024-11-26"
#
# [tool.triage]
# title = "Importing diffusers fails, since the Hub's client has no cached_download"
# issues = ["https://github.com/mit-han-lab/distrifuser/issues/24"]
# axes = { diffusers = ">=0.21" }
# ///
from diffusers.configuration_utils import ConfigMixin, register_to_config


class Schedule(ConfigMixin):
    config_name = "schedule.json"

    @register_to_config
    def __init__(self, steps=10):
        pass


assert Schedule(steps=4).config["steps"] == 4
