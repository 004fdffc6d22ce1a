# /// script
# requires-python = "==3.10.*"
# dependencies = ["transformers==4.28.0", "deepspeed==0.8.3", "torch==2.0.1", "setuptools"]
#
# [tool.uv]
# exclude-newer = "2023-05-09T00:00:00Z"
#
# [tool.triage]
# title = "DeepSpeed's injected GPT-NeoX layers reject position_ids"
# issues = ["https://github.com/huggingface/transformers/issues/22758"]
# symptom = { exception = "TypeError", message = "unexpected keyword argument 'position_ids'" }
# axes = { transformers = ">=4.20", deepspeed = ">=0.8" }
# gpu = "stand-in"
#
# [tool.triage.workarounds]
# no-injection = "Pass replace_with_kernel_inject=False"
# ///
from _support import WORKAROUND
from _support.injection import generate_with_deepspeed

generate_with_deepspeed("GPTNeoX", inject=WORKAROUND != "no-injection")
