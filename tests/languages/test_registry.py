"""A language is one file and a practice task."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import workprint
from workprint.languages.parsing import compile_query
from workprint.languages.registry import all_languages

NEW_LANGUAGE = """
from workprint.languages.language import Caller, Language
from workprint.languages.plain import QUOTES, line_comment

LANGUAGE = Language(
    name="dash",
    label="Debian shell",
    grammars={".dash": "tree_sitter_bash:language"},
    text_query="(comment) @comment [(string) (raw_string)] @literal",
    delimiters=(line_comment("#"), *QUOTES),
    caller=Caller(["sh"], 'answer() { echo "$1" >&3; exit 0; }; '),
)
"""
PRACTICE_TASK = {
    "task.toml": 'id = "practice-dash"\nname = "Add"\nlanguage = "dash"\nminutes = 5\ntest_command = "false"\n',
    "statement.md": "Make add add.",
    "starter/add.dash": "add() { echo 0; }\n",
    "solution/add.dash": "add() { echo $(($1 + $2)); }\n",
    "hidden.toml": '[[test]]\nname = "adds"\ncode = ". ./add.dash; answer $(add 2 3)"\nexpect = 5\n',
}
USES_IT = r"""
from workprint.analysis.facts import SessionFacts
from workprint.console.rendering import _environment
from workprint.contract.settings import Settings
from workprint.synthetic.builder import SessionBuilder
from workprint.tasks.judge import run_hidden_tests
from workprint.tasks.reading import practice_task

task = practice_task("dash")
print([run_hidden_tests(Settings(), task, files).all_passed for files in (task.starter, task.solution)])
print(_environment().from_string("{{ name | language_label }}").render(name=task.terms.language))
session = SessionBuilder(files={"add.dash": ""}).types("# total = sum(files)\nprint=$(ls /*) # note\n")
print([line.names for line in SessionFacts.of(session.record()).lines])
"""


def test_adding_a_language_takes_one_source_file_and_its_practice_task(tmp_path):
    package = tmp_path / "workprint"
    shutil.copytree(Path(workprint.__file__).parent, package, ignore=shutil.ignore_patterns("vendor"))
    added = {f"tasks/shipped/practice-dash/{name}": text for name, text in PRACTICE_TASK.items()}
    for name, text in {"languages/supported/dash.py": NEW_LANGUAGE, **added}.items():
        (package / name).parent.mkdir(parents=True, exist_ok=True)
        (package / name).write_text(text)

    environment = {**os.environ, "PYTHONPATH": str(tmp_path)}
    done = subprocess.run([sys.executable, "-c", USES_IT], env=environment, capture_output=True, text=True)
    assert done.stdout.splitlines() == ["[False, True]", "Debian shell", "[('print', 'ls')]"], done.stderr


@pytest.mark.parametrize("language", all_languages().values(), ids=all_languages())
def test_the_queries_fit_each_grammar(language):
    for grammar in language.grammars.values():
        assert compile_query(grammar, language.text_query + language.definitions_query).pattern_count


def test_no_grammar_is_loaded_until_a_file_needs_it():
    script = (
        "import sys; from workprint.languages.source import SourceFile; SourceFile('a.go', 'var a = 1').code();"
        "print(*[name for name in sys.modules if name.startswith('tree_sitter_') and '.' not in name])"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True).split() == ["tree_sitter_go"]
