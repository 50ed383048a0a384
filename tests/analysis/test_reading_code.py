"""What counts as code does not depend on its comments and literals, or on which files were opened."""

import json

import msgspec
import pytest

from workprint.analysis.facts import SessionFacts
from workprint.analysis.facts.revisions import added_comments
from workprint.analysis.score import analyse
from workprint.contract.records import Record
from workprint.synthetic.builder import SessionBuilder
from workprint.synthetic.scripts.steps import fenced

TOTALS = """export function totalByCustomer(orders) {
  const totals = new Map();
  for (const order of orders) {
    totals.set(order.customer, (totals.get(order.customer) ?? 0) + order.amount);
  }
  return totals;
}
"""
MERGE = """def merge(spans):
    out = []
    for low, high in sorted(spans):
        if out and low <= out[-1][1]:
            out[-1][1] = max(out[-1][1], high)
        else:
            out.append([low, high])
    return out
"""
COVERED = "\n\ndef covered(spans):\n    total = sum(high - low for low, high in spans)\n    return total\n"


def ownership(session):
    return analyse(session.record()).dimensions.ownership.score


def shared_case(shared, name):
    return msgspec.json.decode((shared / "cases" / "scoring" / f"{name}.json").read_bytes(), type=Record)


def test_a_glob_in_a_template_costs_nothing(shared):
    text = (shared / "cases" / "scoring" / "glob-in-a-template.json").read_text()
    with_glob, without = (
        analyse(msgspec.convert(json.loads(each), Record)) for each in (text, text.replace("*.json", "a.json"))
    )
    assert with_glob.haci_score == without.haci_score == 100


@pytest.mark.parametrize("after", ["", "/* end */\n", "/* end */\ntotal(["])
@pytest.mark.parametrize("literal", ["`data/%.json`", "/[/%]/", "<a>data/%.json</a>"])
def test_typing_a_glob_does_not_hide_a_blind_paste(literal, after):
    def score(name):
        session = SessionBuilder(files={"main.js": ""}).types(f"export const files = {literal.replace('%', name)};\n")
        session.asks("do it", fenced(TOTALS, "Here:")).pastes(TOTALS).types(after).saves().tests(command="node --test")
        return analyse(session.record()).haci_score

    assert score("*") == score("1") < 60


def test_typed_code_counts_though_the_test_that_calls_it_was_never_opened(shared):
    facts = SessionFacts.of(shared_case(shared, "caller-never-opened"))
    assert sum(line.own for line in facts.lines) == 14


def pasted_beside(*others):
    files = {"main.py": "", **dict.fromkeys(others, "import main\n")}
    return SessionBuilder(files=files).asks("do it", fenced(MERGE, "Here:")).pastes(MERGE).saves()


def test_only_a_file_that_could_call_a_function_speaks_for_it():
    assert ownership(pasted_beside("test_main.py").types(COVERED).tests()) > 20
    assert ownership(pasted_beside("test_main.py").tests(passed=False).types(COVERED).tests()) > 20
    assert ownership(pasted_beside("test_main.py").tests(command="pytest -k merge").types(COVERED).tests()) > 20

    assert ownership(pasted_beside("test_main.py").types("padding = [n * 2 for n in range(10)]\n").tests()) == 0
    assert ownership(pasted_beside("README.md", "tool.js").types(COVERED).tests()) == 0
    assert ownership(pasted_beside("test_main.py").types(COVERED).opens("test_main.py").tests()) == 0
    assert ownership(pasted_beside("test_main.py").tests().types(COVERED).tests()) == 0
    assert ownership(pasted_beside("test_main.py").types(COVERED)) == 0


# For each path: a start that is pasted, code that is typed after it with NAME unused, and a use of NAME.
PADDING = {
    "a.py": (MERGE, "NAME = sorted(\n    merge([]),\n)\n", "print(NAME)\n"),
    "a.js": (TOTALS, "function NAME(orders) {\nreturn orders.length;\n}\n", "NAME([]);\n"),
    "a.ts": (TOTALS, "const NAME = (orders: string[]) =>\n  orders.length;\n", "export { NAME };\n"),
    "a.go": (
        "package main\nfunc Sum(orders int) int { return orders }\n",
        "func NAME(orders int) {\n}\n",
        "var _ = NAME\n",
    ),
    "A.java": (
        "class Totals { int sum(int orders) { return orders; } }\n",
        "class B {\nprivate int NAME(int orders) {\nreturn orders; }\n}\n",
        "class C { int d = NAME(1); }\n",
    ),
    "a.rs": ("pub fn sum(orders: u8) -> u8 { orders }\n", "fn NAME(orders: u8) {\n}\n", "pub fn b() { NAME(1) }\n"),
    "a.cpp": (
        "int sum(int orders) { return orders; }\n",
        "int NAME(int orders) {\nreturn orders; }\n",
        "int b = NAME(1);\n",
    ),
    "a.rb": ("def sum(orders)\n  orders.map(&:to_i).sum\nend\n", "def NAME(orders)\n  orders.size\n", "NAME([])\n"),
}


@pytest.mark.parametrize("path", PADDING)
def test_beside_taken_code_a_definition_counts_only_once_something_uses_it(path):
    taken, padding, use = (text.replace("NAME", "spare") for text in PADDING[path])

    def counts(typed):
        session = SessionBuilder(files={path: ""}).pastes(taken).types(typed)
        header = next(line for line in padding.splitlines() if "spare" in line)
        return header in [line.text for line in SessionFacts.of(session.record()).lines]

    assert counts(padding + use)
    assert not counts(padding)
    assert not counts(f"{padding}{'#' if path in ('a.py', 'a.rb') else '//'} {use}")


@pytest.mark.parametrize(
    ("path", "typed"),
    [
        ("a.py", "class Span(Model):\n    start = list(range(9))\n"),
        ("a.py", "@app.get('/')\ndef index():\n    return merge([])\n"),
        ("a.py", "def gaps(spans):\n    size = len(spans)\n    return f'{size}'\n\nprint(gaps([]))\n"),
        ("a.js", "export const LIMIT = new Map();\n"),
        ("a.rs", "#[test]\nfn adds() { assert!(true) }\n"),
    ],
)
def test_what_a_framework_or_another_module_would_use_counts(path, typed):
    session = SessionBuilder(files={path: ""}).pastes(PADDING[path][0]).types(typed)
    counted = [line.text for line in SessionFacts.of(session.record()).lines if line.own]
    assert counted == [line for line in typed.splitlines() if line not in ("", "#[test]")]


def test_a_revision_is_read_in_its_place_in_the_file():
    session = SessionBuilder().types('def usage():\n    """Says how.\n    """\n    return print("""\n""")\n').saves()
    session.moves_after("how.\n").types("    And why.\n").saves().moves_after('print("""\n').types("# Title\n").saves()
    revisions = SessionFacts.of(session.record()).revisions
    assert [each.changes_code for each in revisions] == [True, False, True]
    assert list(added_comments(revisions)) == [revisions[0].position]


HEADER = "# -*- coding: utf-8 -*-\n# Generated by the protocol buffer compiler.  DO NOT EDIT!\n# source: orders.proto\n"
PROTOC_OUTPUT = HEADER + "".join(f"_ORDER_{n} = _descriptor.FieldDescriptor(name='f', index={n})\n" for n in range(20))


def generating(session, command, text=PROTOC_OUTPUT):
    session.emit("ide", "ide.task.started", command=command, task_type="other")
    session.emit("ide", "ide.file.created", "file:orders_pb2.py", text=text)
    return session.emit("ide", "ide.task.ended", command=command, exit_code=0).waits(10)


def typed_beside(**files):
    return SessionBuilder(files={"main.py": "", **files}).types(MERGE).saves()


@pytest.mark.parametrize(
    "command",
    [
        "protoc --python_out=. orders.proto",
        "mkdir -p gen && uv run python -m grpc_tools.protoc -I/usr/include --python_out=gen orders.proto",
        "buf generate",
        "make proto",
        "bash gen.sh",
        "./gen.sh",
    ],
)
def test_what_protoc_wrote_costs_nothing(command):
    def outcome(session):
        result = analyse(session.tests().record())
        return result.haci_score, result.predicted_archetype, result.integrity.flags, result.code_by_origin

    files = {"Makefile": "proto:\n\tprotoc orders.proto\n", "gen.sh": "protoc orders.proto\n"}
    assert outcome(generating(typed_beside(**files), command)) == outcome(typed_beside(**files))


def test_what_an_agent_had_protoc_write_costs_nothing():
    session = typed_beside().emit("ide", "ide.file.created", "file:orders_pb2.py", text=PROTOC_OUTPUT).waits(1)
    result = analyse(session.emit("ai", "ai.tool_result", command="protoc orders.proto", exit_code=0).record())
    assert (result.dimensions.ownership.score, result.integrity.flags) == (100, [])


@pytest.mark.parametrize(
    "story",
    [
        lambda: typed_beside().opens("orders_pb2.py").pastes(PROTOC_OUTPUT),
        lambda: typed_beside().emit("ide", "ide.file.created", "file:orders_pb2.py", text=PROTOC_OUTPUT),
        lambda: generating(typed_beside(), "cp ~/protoc orders_pb2.py"),
        lambda: generating(typed_beside(), "protoc --version; cp ~/answer.py orders_pb2.py"),
        lambda: generating(typed_beside(), "protoc orders.proto", PROTOC_OUTPUT.removeprefix(HEADER)),
        lambda: generating(typed_beside().asks("do it", fenced(PROTOC_OUTPUT, "Here:")), "protoc orders.proto"),
        lambda: generating(typed_beside().opens("Makefile").types("# protoc\nall:\n\tcp ~/a.py .\n"), "make"),
        lambda: generating(typed_beside(), "protoc orders.proto").emit(
            "ide",
            "ide.document.changed",
            "file:orders_pb2.py",
            changes=[{"offset": len(HEADER), "deleted": 0, "text": TOTALS * 3}],
            change_source="paste",
        ),
    ],
)
def test_a_generators_header_does_not_excuse_code_from_elsewhere(story):
    assert ownership(story()) < 60


def test_code_from_a_notebook_cell_is_whose_it_was_there():
    cell = "(unsaved)/scratch.ipynb.cell-W0.txt"

    def moved_to_main(session):
        return analyse(session.opens("main.py").pastes(MERGE + COVERED).saves().tests().record())

    own = moved_to_main(SessionBuilder().opens(cell).types(MERGE + COVERED))
    assert (own.haci_score, own.integrity.flags) == (100, [])
    assert moved_to_main(SessionBuilder().opens(cell).pastes(MERGE + COVERED)).dimensions.ownership.score == 0
