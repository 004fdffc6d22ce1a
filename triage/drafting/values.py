"""Plain values that an undefined name may stand for, going by what it is called and how it is used."""

import ast
import re

from triage.drafting.data import columns_in, table_of
from triage.drafting.trees import calls_in, tree_of

_MATRIX = "np.arange(40.0).reshape(20, 2) % 7"
_VECTOR = "np.arange(20.0) % 7"
_TEXT, _TEXTS = "'some words'", "['some words', 'a few more words']"
_ANYTHING = (_TEXT, _VECTOR, "1", _MATRIX, "{}")
_OF_ARRAYS = (
    "shape",
    "reshape",
    "astype",
    "dtype",
    "mean",
    "sum",
    "min",
    "max",
    "std",
    "flatten",
    "tolist",
    "T",
)
_BY_NAME = (
    (r"^(display|logger|log)$", ("print",)),
    (r"device", ("'cpu'",)),
    (r"(^|_)(rank|seed|idx|index|axis)$", ("0",)),
    (r"world_size|^num_|^n_|_size$|(epoch|step|worker)s$", ("1", "2")),
    (r"len(gth)?$|^[nk]$|count|width|height|dim", ("8", "2")),
    (r"(^|_)(lr|rate|alpha|dropout|threshold|temperature|ratio)$", ("0.1",)),
    (r"(^|_)(dir|folder|directory)$", ("'.'",)),
    (r"(^|_)(token|key)$", ("None", _TEXT)),
    (r"(image|img)$", ("Image.new('RGB', (32, 32))", "np.zeros((32, 32, 3), 'uint8')")),
    (
        r"(csv|data)_?(path|file)|(^|_)(path|file|filename|fname)$",
        ("'data.csv'", "'data.json'", "'data.txt'"),
    ),
    (r"(text|sentence|prompt|doc|document|word|line|quer(y|ie)|name)s$|corpus", (_TEXTS,)),
    (r"^messages$", ("[{'role': 'user', 'content': 'some words'}]",)),
    (r"kwargs|params|options|config|cfg|settings", ("{}",)),
    (r"^(y|labels?|targets?|classes)(_|$)|_(y|labels)$", ("np.arange(20) % 2", _VECTOR)),
    (r"^input_ids$", ("torch.tensor([[5, 6, 7]])",)),
    (
        r"^(a|b|x|arr|array|values|signal|samples|scores|points|features|matrix)(_|\d|$)",
        (_VECTOR, _MATRIX, "torch.ones(2, 2)"),
    ),
)
_FILES_READ = {
    "Image.open|imread": "image.png",
    "read_csv": "data.csv",
    "read_json": "data.json",
    "read_excel|load_workbook|Excel(File|Writer)": "data.xlsx",
    "read_parquet": "data.parquet",
    "^open": "data.txt",
}


def plain_values(name: str, tree: ast.Module, model_name: str) -> tuple[str, ...]:
    """As source text, the likeliest first."""
    lower = name.lower()
    functions = {ast.unparse(call.func) for call in calls_in(tree)}
    if name in functions and name != "display":
        result = _assigned_from(name, tree)
        returned = plain_values(result, tree_of("") if result in functions else tree, model_name)
        return tuple(f"lambda *_, **__: {each}" for each in returned)
    takers = [ast.unparse(call.func) for call in calls_in(tree) if name in map(ast.unparse, call.args[:1])]
    for readers, file in _FILES_READ.items():
        if any(re.search(f"({readers})$", taker) for taker in takers):
            return (repr(file),)
    if re.search(
        r"(model|checkpoint|ckpt|base|repo|pretrained|tokenizer)\w*(name|id|path|dir|checkpoint)$|^(checkpoint|ckpt)$",
        lower,
    ):
        return (repr(model_name),)
    if lower in ("tokenizer", "tok"):
        return (f"AutoTokenizer.from_pretrained({model_name!r})",)
    if lower in ("model", "base_model", "llm"):
        return (f"AutoModelForCausalLM.from_pretrained({model_name!r})",)
    columns = table_of(columns_in(tree))
    if re.search(r"(^|_)(df|frame|dataframe|table)(_|\d|$)", lower):
        numbers = {column: [1.0, 2.0, 3.0, 2.0] for column in columns}
        return f"pd.DataFrame({numbers!r})", f"pd.DataFrame({columns!r})"
    if re.search(r"(^|_)(dataset|ds)$", lower):
        return (f"Dataset.from_dict({columns!r})",)
    attributes = _attributes(name, tree)
    if attributes and lower in ("args", "opt", "opts", "cfg", "config", "self"):
        values = ", ".join(
            f"{each}={'lambda *_, **__: ' * (f'{name}.{each}' in functions)}"
            + plain_values(each, tree_of(""), model_name)[0]
            for each in attributes
        )
        return (f"argparse.Namespace({values})",)
    if re.match(r"X(_|$)", name):
        return _MATRIX, f"pd.DataFrame({_MATRIX}, columns=['a', 'b'])", _TEXTS
    if re.search(r"(^|_)data$", lower):
        return f"pd.DataFrame({columns!r})", _VECTOR, _MATRIX, _TEXT
    is_plain = all(hasattr("", each) or hasattr({}, each) or each in _OF_ARRAYS for each in attributes)
    unknown = _ANYTHING if is_plain else ("MagicMock()",)
    return next((values for pattern, values in _BY_NAME if re.search(pattern, lower)), unknown)


def _assigned_from(function: str, tree: ast.Module) -> str:
    """The name that takes its result."""
    for node in ast.walk(tree):
        if (
            isinstance(node, ast.Assign)
            and isinstance(node.value, ast.Call)
            and getattr(node.value.func, "id", "") == function
        ):
            return getattr(node.targets[0], "id", "")
    return ""


def _attributes(name: str, tree: ast.Module) -> list[str]:
    nodes = (node for node in ast.walk(tree) if isinstance(node, ast.Attribute))
    return list(dict.fromkeys(node.attr for node in nodes if getattr(node.value, "id", "") == name))
