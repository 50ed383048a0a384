"""How to read Python code: its grammar, comments and literals."""

from workprint.languages.language import Caller, Language
from workprint.languages.plain import QUOTES, TRIPLE_QUOTES, docstring, line_comment

# It recognises types by their attributes: a module that it imported would hide the candidate's file of that name.
_CALLER = """
import json, os, sys

def convert(value):
    if isinstance(value, float) and value - value != 0:
        return json.dumps(value)
    if value is None or isinstance(value, (str, int, float)):
        return value
    if isinstance(value, dict):
        return {key if isinstance(key, (str, int, float, type(None))) else str(key): convert(item)
                for key, item in value.items()}
    if isinstance(value, (list, tuple)):
        return [convert(item) for item in value]
    return {"$value": convert(to_builtin(value)), "$text": str(value)}

def to_builtin(value):
    has = lambda name: hasattr(type(value), name)
    if has("__members__"):
        return value.value
    if has("__dataclass_fields__"):
        return {name: getattr(value, name) for name in value.__dataclass_fields__}
    if has("isoformat"):
        return value.isoformat().replace("+00:00", "Z")
    if has("tolist"):
        return value.tolist()
    if has("as_integer_ratio"):
        return int(value) if float(value).is_integer() and value == int(value) else float(value)
    if has("items"):
        return dict(value.items())
    if isinstance(value, (set, frozenset)):
        try:
            return sorted(value)
        except TypeError:
            return sorted(value, key=repr)
    return list(value) if has("__iter__") else str(value)

def answer(value):
    text = json.dumps(convert(value))
    with open(3, "w") as channel:
        channel.write(text)
    os._exit(0)

sys.path.insert(0, os.getcwd())
exec(compile(sys.stdin.read(), "test", "exec"), {"answer": answer, "__name__": "test"})
"""

LANGUAGE = Language(
    name="python",
    label="Python",
    grammars=dict.fromkeys([".py", ".pyi"], "tree_sitter_python:language"),
    aliases=("python3",),
    text_query=r"""
        (comment) @comment
        (expression_statement . (string (string_start) @quote (#match? @quote "^[rRuU]?[\"']{3}")) @comment .)
        (string) @literal
        (interpolation) @code
    """,
    delimiters=(line_comment("#"), docstring('"""'), docstring("'''"), *TRIPLE_QUOTES, *QUOTES),
    definitions_query="""
        (module (function_definition name: (identifier) @name) @function @shared)
        (expression_statement (assignment left: (identifier) @name right: (_)) @variable)
        (module (expression_statement (assignment) @shared))
        (class_definition body: (block (expression_statement (assignment) @exported)))
        (if_statement condition: (_) @never (#match? @never "^[(]?(False|0)[)]?$") !alternative) @unreachable
        (while_statement condition: (_) @never (#match? @never "^[(]?(False|0)[)]?$") !alternative) @unreachable
        (if_statement condition: (false) consequence: (_) @unreachable alternative: (_))
    """,
    caller=Caller(["python3", "-I", "-c", _CALLER]),
)
