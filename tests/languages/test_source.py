"""Comments and literals are told from code in every language, whether or not the code parses."""

import random
import re
from dataclasses import dataclass

import pytest

from workprint.languages.parsing import MAX_PARSED_CHARS
from workprint.languages.registry import all_languages, language_of
from workprint.languages.source import Answer, SourceFile

# What comments and literals are filled with: every language's delimiters.
PIECES = [
    *r"""/* */ // # -- " ' ` \ ${ } { $$ <!-- --> ( ) [ ] / * ; R"( )" data/*.json it's é 名 😀 word""".split(),
    *['"""', "'''", " ", "\n"],
]


def without(*forbidden):
    def remove(text):
        while any(part in text for part in forbidden):
            for part in forbidden:
                text = text.replace(part, "")
        return text

    return remove


def escaping(special, *, multiline=False):
    def escape(text):
        escaped = re.sub(rf"[\\{re.escape(special)}]", r"\\\g<0>", text)
        return escaped if multiline else escaped.replace("\n", r"\n")

    return escape


ONE_LINE = without("\n")
SLASH_COMMENTS = [("// @ .", ONE_LINE), ("/* @ */", without("*/"))]
JS_FORMS = [
    *SLASH_COMMENTS,
    ('const a = "@";', escaping('"')),
    ("const a = '@';", escaping("'")),
    ("const a = `@`;", escaping("`$", multiline=True)),
    ("const a = `${ok ? `@` : 1}`;", without("`", "\\", "$")),
    ("const a = /x@/g;", escaping("/[]()*{}")),
    ("const a = text.split(/[x@]/);", escaping("]")),
]
JS_CODE = "function total(a, b) {\n  /* sum */\n  return a / b + `x` + 'y' / 2; // done\n}\n"


@dataclass
class Example:
    # Each is a comment or a statement with a literal, and what makes any text fit to stand at its @.
    forms: list
    # It comes next, and holds a comment and a literal that a misreading would run on to.
    code: str
    # A line as it stands while someone types it.
    half_typed: str = "total(a, ["


EXAMPLES = {
    "a.py": Example(
        [
            ("# @", ONE_LINE),
            ('a = "@"', escaping('"')),
            ("a = '@'", escaping("'")),
            ('"""@"""', escaping('"', multiline=True)),
            ("a = '''@'''", escaping("'", multiline=True)),
            ('a = r"@"', without('"', "\\", "\n")),
            ('a = f"{b} @"', without('"', "\\", "\n", "{", "}")),
        ],
        'def total(a, b):\n    """Sum."""\n    return a // b + len("x") + len(\'y\')  # done\n',
    ),
    "a.js": Example(JS_FORMS, JS_CODE),
    "a.ts": Example(JS_FORMS, JS_CODE.replace("(a, b)", "<T>(a: T, b: number)")),
    "a.tsx": Example([*JS_FORMS, ('const a = <p title="@">it</p>;', without('"', "\n", "\\"))], JS_CODE),
    "a.go": Example(
        [
            *SLASH_COMMENTS,
            ('var a = "@"', escaping('"')),
            ("var a = `@`", without("`")),
            ("var a = '\"' // @", ONE_LINE),
        ],
        'func total(a int) int {\n\t/* sum */\n\treturn a / len(`x`+"y") // done\n}\n',
    ),
    "A.java": Example(
        [
            *SLASH_COMMENTS,
            ('class A { String a = "@"; char c = \'"\'; }', escaping('"')),
            ('class A { String a = """\n@"""; }', escaping('"', multiline=True)),
        ],
        'class B {\n  /* sum */\n  int total(int a) { return a / "x".length(); } // done\n}\n',
    ),
    "a.rs": Example(
        [
            ("// @", ONE_LINE),
            ("/* a /* @ */ it's */", without("*/", "/*")),
            ('const A: &str = "@";', escaping('"', multiline=True)),
            ('const A: &\'static str = r##"@"##;', without('"##')),
            ("const A: char = '\"'; // @", ONE_LINE),
        ],
        "fn total<'a>(a: &'a str) -> usize {\n    /* sum */\n    a.len() / \"x\".len() // done\n}\n",
    ),
    "a.cpp": Example(
        [
            *SLASH_COMMENTS,
            ('auto a = "@";', escaping('"')),
            ('auto a = R"end(@)end";', without()),
            ('#define FILES "@"', escaping('"')),
            ("int a = 1'000; /* @ */", without("*/")),
        ],
        "int total(int a) {\n  return a / sizeof(\"x\") + 'y'; // done\n}\n/* sum */\n",
    ),
    "a.sql": Example(
        [
            ("-- @", ONE_LINE),
            ("/* @ */", without("*/", "/*")),
            ("SELECT '@';", lambda text: text.replace("'", "''")),
            ("SELECT E'@';", escaping("'", multiline=True)),
            ("SELECT $tag$@$tag$;", without("$")),
            ("PRAGMA name = '@';", without("'")),
        ],
        "SELECT total / 2 /* sum */\nFROM orders WHERE name = 'x'; -- done\n",
        "SELECT (a,",
    ),
    "a.sh": Example(
        [
            ("# @", ONE_LINE),
            ("a='@'", without("'")),
            ('a="@"', escaping('"$`', multiline=True)),
            ("cat <<'END'\n@\nEND", without()),
        ],
        "total() {\n  ls data/* 'x' \"y\" a#b # done\n}\n",
    ),
    # These two have no grammar.
    "a.kt": Example(
        [*SLASH_COMMENTS, ('val a = "@"', escaping('"')), ('val a = """@"""', without('"', "\\"))],
        'fun total(a: Int): Int {\n  /* sum */\n  return a / "x".length // done\n}\n',
    ),
    "a.rb": Example(
        [("# @", ONE_LINE), ('a = "x@"', escaping('"')), ("a = /x@/", without("/", "\n", '"""', "'''"))],
        "def total(a)\n  a / 'x'.size # done\nend\n",
    ),
}


def last_lines(path, text, count):
    source = SourceFile(path, text)
    readings = (source.code(), source.code(keep_literals=True), source.with_comments_masked())
    return [reading.split("\n")[-count:] for reading in readings]


def test_every_language_has_an_example():
    assert {language_of(path) for path in EXAMPLES} == {*all_languages().values(), None}


@pytest.mark.parametrize("broken", ["nowhere", "before", "between", "after"])
@pytest.mark.parametrize("path", EXAMPLES)
def test_no_comment_or_literal_changes_how_the_code_after_it_is_read(path, broken):
    example, chance, parsed = EXAMPLES[path], random.Random(f"{path} {broken}"), 0
    before, between, after = (f"{example.half_typed}\n" * (broken == at) for at in ("before", "between", "after"))
    count = (example.code + after).count("\n") + 1
    expected = last_lines(path, example.code + after, count)
    assert "total" in "".join(expected[0])
    assert not re.search(r"sum|Sum|done|\b[xy]\b", "".join(expected[0]))

    for _ in range(250):
        forms = chance.choices(example.forms, k=chance.randint(1, 3))
        lines = [form.replace("@", fit("".join(chance.choices(PIECES, k=chance.randint(1, 6))))) for form, fit in forms]
        text = before + "\n".join(lines) + "\n" + between + example.code + after
        assert last_lines(path, text, count) == expected, text
        parsed += SourceFile(path, text).tree is not None
    if language_of(path) and broken == "nowhere":
        assert parsed > 100


@pytest.mark.parametrize("path", EXAMPLES)
def test_at_each_keystroke_the_finished_lines_read_as_they_will_at_the_end(path):
    text = EXAMPLES[path].code * 2
    whole = SourceFile(path, text).code().split("\n")
    for end in range(len(text)):
        finished = SourceFile(path, text[:end]).code().split("\n")[:-1]
        assert finished == whole[: len(finished)], text[:end]


@pytest.mark.parametrize(
    ("path", "opener"),
    [("a.py", 'a = """'), ("a.py", "a = 'b"), ("a.js", "a = `"), ("a.js", "/*"), ("a.rs", 'r#"'), ("a.sql", "'")],
)
def test_a_delimiter_that_is_never_closed_hides_no_later_line(path, opener):
    assert SourceFile(path, f"{opener}\ntotal(a)\n").code().endswith("\ntotal(a)\n")


@pytest.mark.parametrize(
    ("path", "text", "code"),
    [
        ("a.py", 'f"a {total(b, "c")} d"  # e', '""{total(b, "")}""  '),
        ("a.js", "`a ${total(`b`) /* c */}\nd`", '""${total("") }""\n'),
        ("a.jsx", "<p>it's // {total}</p>", '<p>""{total}</p>'),
        ("a.py", "\ufeffé = '😀' # 名\r\nb = 1\r\n", '\ufeffé = "" \nb = 1\r\n'),
        ("a.py", "a = '\ud83d\ude00\ud83d' # b", 'a = "" '),
        ("a.vue", "a = `data/*.json`\nb /* c */", 'a = ""\nb '),
    ],
)
def test_code_is_what_is_left(path, text, code):
    assert SourceFile(path, text).code().replace("\r", "") == code.replace("\r", "")


def test_each_block_of_an_answer_is_read_alone_in_its_own_language():
    text = "It's /* so:\n```py\na // b # c\n```\nOr:\n```js\n#a; `d/*.json` // e\n```\n```\nf */ # g\n"
    assert [text[start:end] for start, end, _ in Answer(text).comments] == ["# c", "// e", "# g"]


def test_a_file_too_costly_to_parse_is_still_read():
    # Python's grammar reads on to the end of a run of comments from each one of them.
    for text in ("if a:\n" + "    # note\n" * 20_000 + "    b\n", "# note\n" + "a = 1\n" * (MAX_PARSED_CHARS // 6)):
        source = SourceFile("a.py", text)
        assert source.tree is None
        assert "note" not in source.code()
