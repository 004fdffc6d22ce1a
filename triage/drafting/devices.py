"""A script that was written for a GPU, moved to the CPU, or to a stand-in for the GPU's kernels."""

import ast
import re

from triage.drafting.candidate import Candidate
from triage.drafting.trees import called, calls_in, expression, strings_in, text_of, tree_of
from triage.model.files import bundled

_GPU_ONLY = ("load_in_8bit", "load_in_4bit", "quantization_config", "use_flash_attention_2", "max_memory")
_SWITCHES = ("fp16", "bf16", "tf32", "fp16_full_eval", "bf16_full_eval")
_MOST = {
    "max_new_tokens": 8,
    "min_new_tokens": 8,
    "max_steps": 2,
    "num_train_epochs": 1,
    "epochs": 1,
    "adapter_layers": 2,
}
_HAS_STAND_IN = "from _support import does_not_apply, stand_in"


class _ToCpu(ast.NodeTransformer):
    def visit(self, node: ast.AST) -> ast.AST:
        """Also where the card's number is added to the name."""
        starts = (
            node.left
            if isinstance(node, ast.BinOp)
            else node.values[0]
            if isinstance(node, ast.JoinedStr) and node.values
            else node
        )
        if isinstance(starts, ast.Constant) and re.fullmatch(
            r"(cuda|mps)(:(\d*|%d|\{\}))?", str(starts.value)
        ):
            return ast.Constant("cpu")
        return self.generic_visit(node)


def on_the_cpu(candidate: Candidate, message: str) -> Candidate:
    """What the error's `message` speaks of is left as it is, since it may be the cause."""
    tree = tree_of(candidate.code)
    steps = (
        (_move, "It was written for a GPU, and was run on the CPU."),
        (_widen, "Half precision was replaced by float32."),
        (_drop_gpu_options, "Quantisation and other options that need a GPU were left out."),
        (_shorten, "It was made to generate and train for only a few steps."),
    )
    changes = []
    for step, said in steps:
        before = ast.dump(tree)
        if step is not _widen or not re.search(r"(?i)half|float16", message):
            step(tree)
        changes += [said] * (ast.dump(tree) != before)
    return candidate.changed(text_of(tree), *changes) if changes else candidate


def _move(tree: ast.Module) -> None:
    _ToCpu().visit(tree)
    for call in calls_in(tree):
        if isinstance(call.func, ast.Attribute) and call.func.attr == "cuda":
            call.func.attr, call.args, call.keywords = "cpu", [], []
        elif (
            called(call) in ("to", "device")
            and call.args
            and type(getattr(call.args[0], "value", None)) is int
        ):
            call.args[0] = ast.Constant("cpu")
        for each in call.keywords:
            if each.arg == "device" and type(getattr(each.value, "value", None)) is int:
                each.value = ast.Constant("cpu")
            elif each.arg == "device_map" and getattr(each.value, "value", None) not in ("auto", "cpu"):
                each.value = expression("{'': 'cpu'}")


def _widen(tree: ast.Module) -> None:
    for node in ast.walk(tree):
        if isinstance(node, ast.Attribute) and node.attr in ("float16", "bfloat16", "half"):
            is_type = getattr(node.value, "id", "") == "torch"
            node.attr = "float32" if is_type else "float" if node.attr != "float16" else node.attr
        elif isinstance(node, ast.keyword) and node.arg in _SWITCHES:
            node.value = ast.Constant(False)
        elif (
            isinstance(node, ast.keyword)
            and node.arg in ("torch_dtype", "dtype")
            and "from_pretrained" in ast.dump(tree)
        ):
            for name in strings_in(node):
                name.value = re.sub("b?float16", "float32", str(name.value))


def _drop_gpu_options(tree: ast.Module) -> None:
    for call in calls_in(tree):
        if called(call) == "from_pretrained":
            call.keywords = [
                each
                for each in call.keywords
                if each.arg not in _GPU_ONLY
                and not str(getattr(each.value, "value", "")).startswith("flash_attention")
            ]
        elif called(call) == "BitsAndBytesConfig":
            call.func = ast.Name("dict")


def _shorten(tree: ast.Module) -> None:
    for node in ast.walk(tree):
        if (
            isinstance(node, ast.keyword)
            and isinstance(node.value, ast.Constant)
            and isinstance(node.value.value, int)
        ):
            node.value.value = min(node.value.value, _MOST.get(str(node.arg), node.value.value))


def with_stand_in(candidate: Candidate) -> Candidate:
    """The stand-ins are those that the bundled scenarios use."""
    tree = tree_of(candidate.code)
    if _HAS_STAND_IN in candidate.code or "torch" not in candidate.requirements:
        return candidate
    body = ast.parse(_HAS_STAND_IN).body
    injections = 0
    for node in tree.body:
        call = next((each for each in calls_in(node) if called(each) == "init_inference" and each.args), None)
        if call and isinstance(node, ast.Assign | ast.Expr):
            model, injections = ast.unparse(call.args[0]), injections + 1
            check = (
                f"if not stand_in.has_injected_layers({model}):\n    does_not_apply('no layer was injected')"
            )
            body += [*ast.parse(f"stand_in.replace_deepspeed_kernels({model})").body, node]
            body += ast.parse(check).body if "kernel_inject=True" in ast.unparse(call) else []
        else:
            body.append(node)
    if not injections:
        body[1:1] = ast.parse("stand_in.replace_pinned_memory_and_streams()").body
    files = {
        f"_support/{name}": (bundled("scenarios") / "_support" / name).read_bytes()
        for name in ("__init__.py", "stand_in.py")
    }
    said = (
        "A stand-in replaces the GPU's kernels, so a release without the bug is not proven to work on a GPU."
    )
    return candidate.changed(text_of(ast.Module(body, [])), said, files=files)
