# /// script
# requires-python = "==3.10.*"
# dependencies = ["tokenizers==0.20.2"]
#
# [tool.uv]
# exclude-newer = "2024-11-05"
#
# [tool.triage]
# title = "A tokenizer refuses a batch that is given as a tuple"
# issues = ["https://github.com/huggingface/tokenizers/issues/1672"]
# axes = { tokenizers = ">=0.11.5" }
# ///
from tokenizers import Tokenizer
from tokenizers.models import WordLevel

tokenizer = Tokenizer(WordLevel({"?": 0, "tea": 1, "milk": 2}, unk_token="?"))
assert [encoding.ids for encoding in tokenizer.encode_batch(("milk", "tea"))] == [[2], [1]]
