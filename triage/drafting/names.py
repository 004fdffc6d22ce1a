"""Imports and plain values for the names that a fragment does not define."""

import ast
import re
import sys
from collections import defaultdict
from collections.abc import Callable, Collection
from dataclasses import replace

from triage.drafting.candidate import Candidate
from triage.drafting.trees import (
    called,
    calls_in,
    drop_statements,
    text_of,
    tree_of,
    undefined_names,
    with_prelude,
)
from triage.drafting.values import plain_values
from triage.findings.phrases import listed
from triage.intake.code import imported_modules
from triage.model.names import distribution, is_popular

_ALIASES = {
    "np": "numpy", "pd": "pandas", "plt": "matplotlib.pyplot", "mpl": "matplotlib", "sns": "seaborn",
    "nn": "torch.nn", "F": "torch.nn.functional", "px": "plotly.express", "go": "plotly.graph_objects", "xr": "xarray",
    "nx": "networkx", "pl": "polars", "pa": "pyarrow", "pq": "pyarrow.parquet", "sm": "statsmodels.api", "gr": "gradio",
    "st": "streamlit", "sa": "sqlalchemy", "jnp": "jax.numpy", "dd": "dask.dataframe", "da": "dask.array",
    "xgb": "xgboost", "lgb": "lightgbm", "gpd": "geopandas", "alt": "altair", "smf": "statsmodels.formula.api",
    "tf": "tensorflow",
}  # fmt: skip
_HOMES = {
    "pathlib": "Path",
    "datetime": "datetime|timedelta",
    "dataclasses": "dataclass|field",
    "typing": "Any|List|Dict|Optional|Union|Tuple|Literal|Annotated|Generic|TypeVar|Callable",
    "collections": "Counter|defaultdict|OrderedDict",
    "enum": "Enum",
    "io": "StringIO|BytesIO",
    "functools": "partial",
    "unittest.mock": "MagicMock",
    "tqdm": "tqdm",
    "PIL": "Image|ImageDraw|ImageFont|ImageOps",
    "pandas": "DataFrame|Series",
    "scipy": "stats|signal|sparse|ndimage|optimize|interpolate",
    "pydantic": "BaseModel|Field",
    "fastapi": "FastAPI",
    "fastapi.testclient": "TestClient",
    "flask": "Flask",
    "torch.utils.data": "DataLoader",
    "sklearn.model_selection": "train_test_split|GridSearchCV|cross_val_score",
    "sklearn.preprocessing": "OneHotEncoder|StandardScaler|LabelEncoder|MinMaxScaler",
    "sentence_transformers": r"SentenceTransformer\w*|CrossEncoder",
    "datasets": "load_dataset|Dataset|DatasetDict",
    "peft": r"Lora\w+|Peft\w+|AutoPeft\w+|get_peft_model|TaskType",
    "transformers": r"Auto(Model|Tokenizer|Config|Processor)\w*|pipeline|Trainer|TrainingArguments|GenerationConfig"
    r"|BitsAndBytesConfig|DataCollator\w+|\w+For(CausalLM|SequenceClassification|MaskedLM|ConditionalGeneration)",
}
# Everyday names of variables, which are also those of modules.
_NOT_MODULES = {
    "code",
    "token",
    "string",
    "array",
    "queue",
    "test",
    "site",
    "types",
    "numbers",
    "html",
    "tokenizers",
}


class _Unqualified(ast.NodeTransformer):
    """`utils.load` becomes `load`, which is then supplied like any undefined name."""

    def __init__(self, modules: Collection[str]) -> None:
        self._modules = modules

    def visit_Attribute(self, node: ast.Attribute) -> ast.AST:
        is_theirs = getattr(node.value, "id", "") in self._modules
        return ast.Name(node.attr, node.ctx) if is_theirs else self.generic_visit(node)


def without_own_modules(candidate: Candidate, own: Collection[str]) -> Candidate:
    """`own` are the imported modules that are not known to be packages."""
    tree = tree_of(candidate.code)
    relative = any(isinstance(node, ast.ImportFrom) and node.level for node in ast.walk(tree))
    if not (own or relative):
        return candidate

    def is_own(node: ast.stmt) -> bool:
        if isinstance(node, ast.Import):
            node.names = [each for each in node.names if each.name.partition(".")[0] not in own]
            return not node.names
        return isinstance(node, ast.ImportFrom) and (
            bool(node.level) or str(node.module).partition(".")[0] in own
        )

    aliases = {
        each.asname or each.name.partition(".")[0]
        for node in ast.walk(tree)
        if isinstance(node, ast.Import)
        for each in node.names
        if each.name.partition(".")[0] in own
    }
    drop_statements(tree, is_own)
    _Unqualified(aliases).visit(tree)
    which = listed(list(own), "and") if own else "a relative import"
    said = f"The script imports {which}, which may be the reporter's own. That was left out, not installed."
    return candidate.changed(text_of(tree), said)


def taken_from_modules(code: str, title: str) -> dict[str, set[str]]:
    """For what may be a library that nothing vouches for, the names that the code takes from it.

    That is a name which the code never defines, or an import that the report is titled after.
    """
    tree, taken = tree_of(code), defaultdict(set)
    titled = {each for each in imported_modules(code) if re.search(rf"\b{each}\b", title, re.IGNORECASE)}
    possible = {*titled, *undefined_names(tree)} - {
        *_ALIASES,
        *_NOT_MODULES,
        *sys.stdlib_module_names,
        "self",
    }
    for node in ast.walk(tree):
        match node:
            case ast.Attribute(ast.Name(module), name) if module in possible:
                taken[module].add(name)
            case ast.ImportFrom(str(module), aliases, 0) if module.partition(".")[0] in titled:
                top, *inner = module.split(".")
                taken[top].update(inner[:1] or (each.name for each in aliases))
    return taken


def with_imports(
    candidate: Candidate, find_home: Callable[[str], str | None], modules: Collection[str]
) -> Candidate:
    """`find_home` gives the module that offers a name, and `modules` are those that the report shows installed."""
    tree = tree_of(candidate.code)
    dotted = {
        node.value.id
        for node in ast.walk(tree)
        if isinstance(node, ast.Attribute) and isinstance(node.value, ast.Name)
    }
    callables = {called(call) for call in calls_in(tree)}
    statements = []
    for name in undefined_names(tree):
        is_module = name in modules or name in sys.stdlib_module_names or is_popular(distribution(name))
        home = next((module for module, names in _HOMES.items() if re.fullmatch(names, name)), None)
        if name in _ALIASES and name in dotted:
            statements.append(f"import {_ALIASES[name]} as {name}")
        elif home and not re.search(rf"\b{name}\.(datetime|tqdm|date)\b", candidate.code):
            statements.append(f"from {home} import {name}")
        elif is_module and name in dotted and name not in _NOT_MODULES:
            statements.append(f"import {name}")
        elif (name in callables or name[0].isupper()) and (home := find_home(name)):
            statements.append(f"from {home} import {name}")
    if not statements:
        return candidate
    said = f"Imports were supplied: {'; '.join(f'`{each}`' for each in statements)}."
    head = "".join(re.findall(r"^from __future__ .*\n", candidate.code, re.MULTILINE))
    return candidate.changed(head + "\n".join([*statements, candidate.code.replace(head, "", 1)]), said)


def with_values(candidate: Candidate, model_name: str) -> Candidate:
    """`model_name` is the model that the report speaks of."""
    tree = tree_of(candidate.code)
    missing = undefined_names(tree)
    skipped: list[str] = []

    def only_calls_unknown(node: ast.stmt) -> bool:
        match node:
            case ast.Expr(ast.Call(ast.Name(name))) if name in missing and name != "display":
                skipped.append(f"`{name}()`")
                return True
        return False

    drop_statements(tree, only_calls_unknown)
    if skipped:
        names = listed(list(dict.fromkeys(skipped)), "and")
        said = f"Calls of {names}, which the report does not define, were left out."
        candidate = candidate.changed(text_of(tree), said)
    values = {name: plain_values(name, tree, model_name) for name in undefined_names(tree)}
    if not values:
        return candidate
    guesses = {name: candidate.guesses.get(name, 0) for name in values}
    # Once the values for a name have run out, the last stays, and the candidate is known as one that was tried.
    lines = [f"{name} = {each[min(guesses[name], len(each) - 1)]}" for name, each in values.items()]
    said = f"Values were supplied: {'; '.join(f'`{line}`' for line in lines)}."
    return replace(candidate.changed(with_prelude(candidate.code, "\n".join(lines)), said), guesses=guesses)
