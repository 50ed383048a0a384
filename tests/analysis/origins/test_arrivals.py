"""Text that was not typed key by key."""

import json
import re
import shlex
import textwrap

import pytest

from tests.support.origins import COUNT_WORDS, MERGE, answer, origins, replayed
from workprint.evaluation.disguises import uncommented
from workprint.synthetic.builder import SessionBuilder

PRINTS = MERGE + "print(\"a\\n\", 'b')\n"
PATCH = "*** Begin Patch\n*** Add File: main.py\n" + textwrap.indent(PRINTS, "+") + "*** End Patch"


def asked(code=MERGE, **options):
    return SessionBuilder(**options).asks("How?", answer(code))


@pytest.mark.parametrize(
    "pasted",
    [
        MERGE,
        textwrap.indent(MERGE, "\t").replace("\n", "\r\n"),
        "".join(MERGE.splitlines(True)[3:6]),
        "".join(reversed(MERGE.splitlines(True))),
        MERGE.replace("max", "min"),
    ],
    ids=["whole", "re-indented", "in part", "reordered", "altered"],
)
def test_a_pasted_answer_is_the_ais(pasted):
    session = asked().pastes(pasted)
    assert origins(session) == {"ai pasted": pasted}
    assert [(paste.source, paste.unseen) for paste in replayed(session).pastes] == [("ai", 0)]


def test_an_answer_pasted_under_other_names_is_probable():
    pasted = re.sub(r"\b(merged?|intervals|start|end)\b", lambda name: name[0][::-1].upper(), uncommented(MERGE))
    assert origins(asked().pastes(pasted)) == {"probable ai pasted": pasted}


def test_a_paste_is_traced_part_by_part():
    session = asked().pastes(MERGE + COUNT_WORDS)
    assert origins(session) == {"ai pasted": MERGE, "external pasted": COUNT_WORDS}
    assert replayed(session).pastes[0].unseen == len("".join(COUNT_WORDS.split()))


@pytest.mark.parametrize("seconds", [9, 300])
def test_an_answer_is_copied_while_it_is_still_coming(seconds):
    session = SessionBuilder().emit("browser", "browser.ai.prompt", prompt_text="How?").waits(5).pastes(MERGE)
    session.waits(seconds).emit("browser", "browser.ai.response", response_text=answer(MERGE))
    assert origins(session) == {"ai pasted": MERGE}


def prompts(session, text="How?"):
    return session.emit("ai", "ai.prompt", prompt_id="prompt", prompt_text=text).waits(5)


def streams(session, seconds, code=MERGE):
    """The end of a reply that the gateway had been asked for this many seconds before."""
    call = {"id": "1", "name": "Write", "arguments": {"content": code}}
    return session.emit("ai", "ai.response", prompt_id="prompt", tool_calls=[call], streamed_ms=seconds * 1000)


def test_an_agent_writes_a_file_early_in_a_long_reply_while_its_subagents_work():
    session = streams(prompts(SessionBuilder()), 5, "ls").waits(5).overwrites(MERGE)
    for _ in range(6):
        streams(session.agent_tests().waits(7), 5, "ls")
    assert origins(streams(session, 65)) == {"ai agent": MERGE}


def test_a_later_step_or_a_retry_that_quotes_outside_code_is_not_its_source():
    session = prompts(SessionBuilder()).overwrites(MERGE).waits(90)
    assert origins(streams(session, 80)) == {"external": MERGE}


def test_sleep_during_a_reply_does_not_put_its_start_before_its_prompt():
    session = prompts(SessionBuilder().pastes(MERGE).waits(5)).sleeps(300).waits(40)
    assert origins(streams(session, 345)) == {"external pasted": MERGE}


def test_own_code_moved_during_a_long_reply_that_echoes_it_stays_typed():
    session = prompts(SessionBuilder().types(MERGE)).deletes(MERGE).pastes(MERGE).waits(60)
    assert origins(streams(session, 67)) == {"typed": MERGE}


def test_pasted_code_that_the_ai_quotes_afterwards_stays_external():
    assert origins(SessionBuilder().pastes(MERGE).asks("Good?", answer(MERGE))) == {"external pasted": MERGE}


def test_own_code_echoed_by_the_ai_stays_typed():
    fixed = COUNT_WORDS.replace("    return counts", "    return dict(sorted(counts.items()))")
    session = SessionBuilder().types(COUNT_WORDS).asks(f"Sort it:\n{COUNT_WORDS}", answer(fixed))
    found = origins(session.overwrites(fixed, "paste"))
    assert found["ai pasted"].strip() == "dict(sorted(.items()))"


def test_code_that_was_only_in_the_prompt_does_not_become_the_ais():
    session = SessionBuilder().asks(f"Repeat this:\n{MERGE}", answer(MERGE)).pastes(MERGE)
    assert origins(session) == {"external pasted": MERGE}


def test_an_answer_stays_the_ais_when_it_is_quoted_back_and_repeated():
    session = asked().asks(f"Explain:\n{MERGE}", answer(MERGE)).pastes(MERGE)
    assert origins(session) == {"ai pasted": MERGE}


def test_examples_pasted_from_the_task_are_starter():
    session = SessionBuilder(problem_statement="Merge them, so merge([[1, 3], [2, 6]]) is [[1, 6]].")
    assert origins(session.pastes("merge([[1, 3], [2, 6]])")) == {"starter": "merge([[1, 3], [2, 6]])"}


STATEMENT = """# Refunds 💸

Write `refund(order, amount)` in **shop.py**, as the
[ledger's rules](https://example.com/rules) describe &amp; no other way.

- An amount is in `cents`, and is
  never negative.
  1. Round *down*.

| Call | Gives |
|---|---|
| `refund(a, 5)` | `a \\| b` |

```python
assert refund(order, 2**3) == 8
```
"""
# As Chromium copies them from the task's page.
COPIES = [
    "Refunds 💸\n",
    "Write refund(order, amount) in shop.py, as the ledger's rules describe & no other way.\n\n",
    "An amount is in cents, and is never negative.\nRound down.\n",
    "Call\tGives\nrefund(a, 5)\ta | b\n",
    "assert refund(order, 2**3) == 8\n",
]


@pytest.mark.parametrize("pasted", [*COPIES, "".join(COPIES), COPIES[3] + COPIES[1], COPIES[1][6:40], STATEMENT])
def test_the_task_copied_as_its_page_shows_it_is_starter(pasted):
    assert origins(SessionBuilder(problem_statement=STATEMENT).pastes(pasted)) == {"starter": pasted}


def test_the_task_stays_starter_once_it_has_been_in_a_prompt_and_vouches_for_nothing_else():
    session = SessionBuilder(problem_statement=STATEMENT).asks(COPIES[1], "Start small.").pastes(COPIES[1] + MERGE)
    assert origins(session) == {"starter": COPIES[1], "external pasted": MERGE}


def test_cut_and_paste_into_another_file_keeps_each_origin():
    session = asked().types(COUNT_WORDS).pastes(MERGE).deletes(COUNT_WORDS + MERGE)
    session.opens("other.py").pastes(textwrap.indent(COUNT_WORDS + MERGE, "    "))
    found = origins(session, "other.py")
    assert {name: textwrap.dedent(text) for name, text in found.items()} == {"typed": COUNT_WORDS, "ai pasted": MERGE}
    assert [paste.source for paste in replayed(session).pastes] == ["ai", "own"]


def test_moving_a_short_line_with_an_editor_command_keeps_its_origin():
    session = asked().pastes(MERGE).deletes("        else:\n").moves_to_end().edits("        else:\n", "command")
    assert list(origins(session)) == ["ai pasted"]


@pytest.mark.parametrize("typed", [True, False])
def test_undo_brings_back_what_was_backspaced_with_its_origin(typed):
    session = SessionBuilder().types(MERGE) if typed else asked().pastes(MERGE)
    for _ in range(200):
        session.edits("", deleted=1)
    assert origins(session.edits(MERGE[-200:], "undo")) == {"typed" if typed else "ai pasted": MERGE}


def test_undo_cannot_bring_back_what_was_never_there():
    assert origins(SessionBuilder().edits(MERGE, "undo")) == {"external": MERGE}


@pytest.mark.parametrize("change_source", ["format", "disk"])
def test_a_formatter_takes_over_nothing(change_source):
    session = asked().types("names = ['a','b']\n").pastes(MERGE)
    formatted = 'names = [\n  "a",\n  "b",\n]\n\n\n' + MERGE.replace("    ", "  ")
    found = origins(session.overwrites(formatted, change_source))
    assert found["ai pasted"] == MERGE.replace("    ", "  ")
    assert (found["tool"].strip(), "".join(found["typed"].split())) == (",", 'names=["a","b"]')


def test_a_solution_cannot_pass_as_formatting():
    assert origins(SessionBuilder().types("x = 1\n").overwrites("x = 1\n" + MERGE, "format"))["external"] == MERGE


def test_completions_snippets_and_auto_indent_are_the_tools_and_brackets_are_typed():
    snippet = 'if __name__ == "__main__":\n    pass'
    session = asked().types("sor").edits("sorted", "completion", deleted=3).edits("()").edits("\n    ")
    assert origins(session.edits(snippet, "completion")) == {"tool": f"sorted    {snippet}", "typed": "()\n"}
    assert replayed(session).pastes == []


@pytest.mark.parametrize("change_source", ["completion", "ai_accept", "typing", None])
def test_a_function_from_an_unseen_assistant_is_external_and_no_paste(change_source):
    session = SessionBuilder().edits(MERGE, change_source)
    [origin] = origins(session)
    assert (origin.split()[0], replayed(session).pastes) == ("external", [])


@pytest.mark.parametrize("chunk", [12, 25, 80])
def test_dictation_is_typing(chunk):
    assert origins(SessionBuilder().types(MERGE, chunk=chunk)) == {"typed": MERGE}


def test_a_dictated_phrase_is_typed_though_the_file_already_holds_it():
    session = SessionBuilder(files={"main.py": MERGE}).edits("sorted(intervals)").edits("# ", "command")
    assert origins(session) == {"starter": MERGE, "typed": "sorted(intervals)# "}


def test_an_applied_answer_is_the_ais():
    assert origins(asked().applies(MERGE)) == {"ai applied": MERGE}


@pytest.mark.parametrize(
    "arguments",
    [
        {"file_path": "main.py", "content": PRINTS},
        json.dumps({"file_path": "main.py", "content": PRINTS}),
        json.dumps({"cmd": f"cat > main.py <<'END'\n{PRINTS}END"}),
        {"command": ["bash", "-c", f"printf %s {shlex.quote(PRINTS)} > main.py"]},
        PATCH,
        f"await tools.apply_patch({json.dumps(PATCH)});",
        f"await tools.exec_command({json.dumps({'cmd': f'python -c {json.dumps(PRINTS)}'})});",
    ],
    ids=["object", "json", "heredoc", "quoted", "patch", "javascript", "escaped twice"],
)
@pytest.mark.parametrize("early", [False, True])
def test_an_agent_writes_a_file_that_is_not_open(arguments, early):
    session = SessionBuilder().emit("ai", "ai.prompt", prompt_text="Do it").waits(5)
    session.files["new.py"] = PRINTS
    steps = [
        lambda: session.emit("ai", "ai.response", tool_calls=[{"id": "1", "name": "run", "arguments": arguments}]),
        lambda: session.emit("ide", "ide.file.created", "file:new.py", text=PRINTS),
    ]
    for step in reversed(steps) if early else steps:
        step().waits(1.5)
    assert origins(session, "new.py") == {"ai agent": PRINTS}


def test_an_agents_small_edit_is_the_ais_and_the_rest_stays_typed():
    call = {"id": "1", "name": "Bash", "arguments": {"command": "sed -i s/lower/casefold/ main.py"}}
    session = SessionBuilder().types(COUNT_WORDS).asks("Fold case", "", via="gateway", tool_calls=[call])
    found = origins(session.overwrites(COUNT_WORDS.replace("lower", "casefold")))
    assert found == {"typed": COUNT_WORDS.replace("lower", ""), "ai agent": "casefold"}


def test_an_agent_that_replaces_an_attempt_owns_all_of_it():
    assert origins(SessionBuilder().types(COUNT_WORDS).delegates("Start again", MERGE)) == {"ai agent": MERGE}
