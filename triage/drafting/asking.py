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
_READS_AN_ATTRIBUTE = """\
if not hasattr({owner}, {name!r}):
    try:
        instance = {owner}()
    except Exception:
        instance = {owner}.__new__({owner})
    instance.{name}
"""


def asking_code(symbol: Symbol, *, as_attribute: bool = False) -> str:
    """A module's name is imported, unless it is to be read `as_attribute`, which fails in other words."""
    if not symbol.path:
        return f"import {symbol.module}\n"
    first, *rest = symbol.path
    imported = f"from {symbol.module} import {first}\n" if symbol.module else ""
    if symbol.keyword:
        callee, arguments = ".".join(symbol.path), "None, " * bool(rest)
        return imported + _PASSES_A_KEYWORD.format(callee=callee, arguments=arguments, keyword=symbol.keyword)
    if not rest:
        return f"import {symbol.module}\n{symbol}\n" if as_attribute else imported
    if symbol.on_instance:
        return imported + _READS_AN_ATTRIBUTE.format(owner=".".join(symbol.path[:-1]), name=symbol.name)
    return f"{imported}{'.'.join(symbol.path)}\n"
