"""A script with miniatures in place of the models and adapters that it loads."""

import ast
import re
from collections.abc import Callable, Iterator, Mapping
from functools import partial

from triage.drafting.architectures import ARCHITECTURES
from triage.drafting.candidate import Candidate
from triage.drafting.data import STAND_INS, place_for
from triage.drafting.miniatures import adapter_files, architecture_named, model_files
from triage.drafting.reported import all_frames
from triage.drafting.trees import called, calls_in, keyword, text_of, tree_of
from triage.model.report import Report

Configs = Callable[[str], Mapping[str, object]]
"""A model's real config, or nothing."""
_MOST_MODELS = 5
_DEFAULT_MODELS = {"text-generation": "gpt2", "summarization": "bart", "translation": "t5", "text2text": "t5"}


def model_spoken_of(report: Report) -> str:
    """The architecture that its traceback passes through, or that its error or title names."""
    folders = [
        found[1]
        for frame in all_frames(report)
        if (found := re.match(r"transformers/models/(\w+)/", frame.file))
    ]
    inner = next((each for each in reversed(folders) if each != "auto"), None)
    classes = re.sub(r"(?<=[a-z\d])(?=[A-Z])", " ", str(report.error))
    return (
        inner
        or architecture_named(f"{report.error} {classes}")
        or architecture_named(report.title)
        or "llama"
    )


def with_miniatures(candidate: Candidate, report: Report, configs: Configs) -> Candidate:
    tree = tree_of(candidate.code)
    changes: list[str] = []
    files: dict[str, bytes] = {}
    folders: dict[str, str] = {}
    spoken_of = kind = model_spoken_of(report)

    def place(name: str, content: Mapping[str, bytes]) -> str:
        folder = place_for(name.rstrip("/").rpartition("/")[2], [each.hex() for each in content.values()])
        files.update({f"{folder}/{file}": data for file, data in content.items()})
        return folder

    def model(name: str, loader: str) -> str:
        nonlocal kind
        if name not in folders:
            real = configs(name)
            guess = architecture_named(name) or architecture_named(
                re.sub(r"(For|Tokenizer|Model|LMHead).*", "", loader)
            )
            kind = str(real.get("model_type") or guess or spoken_of)
            folders[name] = place(name, model_files(kind, real))
            source = "its config on the hub" if real else "its name" if guess else "the rest of the report"
            weights = "random weights" if kind in ARCHITECTURES else "weights that each release makes up anew"
            changes.append(f"A two-layer {kind} model with {weights} stands for {name}, going by {source}.")
        return folders[name]

    saved = {
        ast.unparse(each)
        for call in calls_in(tree)
        if called(call).startswith("save")
        for each in call.args[:1]
    }
    for loader, holder, name in _loads(tree, spoken_of, saved):
        if len(folders) >= _MOST_MODELS:
            break
        if "Peft" in loader or loader == "load_adapter":
            base = next(reversed(folders.values()), None) or model(architecture_named(name) or spoken_of, "")
            folder = place(name, adapter_files(kind, base))
            changes.append(f"A small LoRA adapter with random weights stands for {name}.")
        else:
            folder = model(name, loader)
        holder(ast.Constant(folder))
    return candidate.changed(text_of(tree), *changes, files=files) if changes else candidate


def _loads(
    tree: ast.Module, unnamed: str, saved: set[str]
) -> Iterator[tuple[str, Callable[[ast.expr], None], str]]:
    """For each call that loads a model: who loads it, a way to replace the argument, and the model's name."""
    constants = {
        target.id: str(node.value.value)
        for node in ast.walk(tree)
        if isinstance(node, ast.Assign) and isinstance(node.value, ast.Constant)
        for target in node.targets
        if isinstance(target, ast.Name)
    }
    for call in sorted(calls_in(tree), key=lambda each: (each.end_lineno, each.end_col_offset)):
        function = called(call)
        loader = ast.unparse(call.func).removesuffix(".from_pretrained").rpartition(".")[2]
        if (
            function not in ("from_pretrained", "pipeline", "load_adapter", "SentenceTransformer")
            or "Pipeline" in loader
        ):
            continue
        takes_a_model = loader.startswith("PeftModel")
        if function == "pipeline" and not (keyword(call, "model") or call.args[1:]):
            task = next(
                (each for key, each in _DEFAULT_MODELS.items() if key in ast.unparse(call)), "distilbert"
            )
            call.keywords.append(ast.keyword("model", ast.Constant(task)))
        position = int(takes_a_model or function == "pipeline")
        names = ("model_id",) if takes_a_model else ("model", "tokenizer", "pretrained_model_name_or_path")
        places: list[tuple[ast.expr, Callable[[ast.expr], None]]] = [
            (each.value, partial(setattr, each, "value")) for each in call.keywords if each.arg in names
        ]
        if call.args[position:]:
            places.append((call.args[position], partial(call.args.__setitem__, position)))
        for argument, holder in places:
            name = (
                str(argument.value)
                if isinstance(argument, ast.Constant)
                else constants.get(getattr(argument, "id", ""))
            )
            # What `pipeline` is given may be a model that is already loaded.
            if (
                (name or function != "pipeline")
                and ast.unparse(argument) not in saved
                and not str(name).startswith(STAND_INS)
            ):
                yield loader, holder, name or unnamed
