"""The shortest script that asks for a symbol, and fails in the reported way where it is missing."""

from triage.model.symbol import Symbol

# Python checks the keywords before anything else, so any other failure shows that this one was taken.
_PASSES_A_KEYWORD = """\
try:
    {callee}({arguments}{keyword}=None)
except Exception as error:
    if "unexpected keyword argument {keyword!r}" in str(error):
        raise
"""


def asking_code(symbol: Symbol) -> str:
    if not symbol.path:
        return f"import {symbol.module}\n"
    first, *rest = symbol.path
    imported = f"from {symbol.module} import {first}\n"
    if symbol.keyword:
        call = _PASSES_A_KEYWORD.format(
            callee=".".join(symbol.path), arguments="None, " * bool(rest), keyword=symbol.keyword
        )
        return f"{imported}\n{call}"
    if not rest:
        return imported
    name = ".".join(rest)
    if not symbol.on_instance:
        return f"{imported}\n{first}.{name}\n"
    return f"{imported}\nif not hasattr({first}, {name!r}):\n    {first}().{name}\n"
