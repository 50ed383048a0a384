"""The programs that run a hidden test's `code` in the sandbox, and give it the function `answer(value)`.

`answer` writes the value as JSON to descriptor 3, and ends the program. Every caller converts alike:

- NaN and the infinities are the strings "NaN", "Infinity" and "-Infinity", never null.
- A set is a sorted list. Any other collection is a list or an object.
- A value that has a natural text as well, such as a Decimal or a date, is `{"$value": 12.5, "$text": "12.50"}`, so
  that a test may expect either.
"""

from dataclasses import dataclass

from workprint.contract.tasks import Language


@dataclass(frozen=True)
class Caller:
    command: list[str]
    # Goes before the test's code, on the command's standard input.
    prelude: str = ""


# It recognises types by their attributes: a module that it imported would hide the candidate's file of that name.
_PYTHON = """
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

# It writes JSON itself, because JSON.stringify turns NaN into null and a Map into {}, and refuses a BigInt.
_JAVASCRIPT = """
const require = (await import("node:module")).createRequire(process.cwd() + "/");
const answer = (result) => {
  const text = (value) => JSON.stringify(String(value));
  const list = (items) => `[${Array.from(items, encode)}]`;
  const isData = ([, item]) => item !== undefined && typeof item !== "function";
  const object = (entries) => `{${entries.filter(isData).map(([key, item]) => `${text(key)}:${encode(item)}`)}}`;
  const encode = (value) => {
    if (value === null || value === undefined) return "null";
    if (typeof value === "bigint") return `{"$value":${value},"$text":${text(value)}}`;
    if (typeof value === "boolean" || Number.isFinite(value)) return JSON.stringify(value);
    if (typeof value !== "object" || value instanceof Promise) return text(value);
    if (value instanceof Date) return text(value.toJSON() ?? value);
    if (typeof value.toJSON === "function") return encode(value.toJSON());
    if (value instanceof Map) return object([...value]);
    if (value instanceof Set) return list([...value].sort((a, b) => (a < b ? -1 : a > b ? 1 : 0)));
    return Symbol.iterator in value ? list(value) : object(Object.entries(value));
  };
  require("node:fs").writeFileSync(3, encode(result));
  process.exit(0);
};
"""

CALLERS: dict[Language, Caller] = {
    "python": Caller(["python3", "-I", "-c", _PYTHON]),
    # On one line, so that an error names the line that it has in the test.
    "javascript": Caller(["node", "--input-type=module"], " ".join(_JAVASCRIPT.split())),
}
