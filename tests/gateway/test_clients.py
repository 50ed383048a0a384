"""What agents send in interactive use, which a test cannot easily make them do. The shapes are the real programs'."""

import json

import pytest

from workprint.gateway.clients import read_client_activity
from workprint.gateway.conversation import ChatMessage, ChatRequest, ToolCall, ToolResult

CLAUDE = {"x-claude-code-session-id": "one"}
REMINDER = "<system-reminder>\nBe tidy.\n</system-reminder>"


def codex(**turn):
    return {"x-codex-turn-metadata": json.dumps({"request_kind": "turn", "thread_source": "user", **turn})}


def user(*texts, results=()):
    return ChatMessage("user", list(texts), results=list(results))


def reading(headers, *messages, system="", tools=True):
    history = [ChatMessage("system", [system]), user("earlier"), ChatMessage("assistant", ["Done."])]
    return read_client_activity(ChatRequest([*history, *messages], tools), headers)


def words(*arguments, **options):
    return [each.text for each in reading(*arguments, **options).prompts]


@pytest.mark.parametrize(
    ("message", "typed"),
    [
        (user(REMINDER, "[Request interrupted by user]", "stop, use a dict"), ["stop, use a dict"]),
        (user('<pasted_content id="0a1b">\nKeyError\n</pasted_content id="0a1b">\n why?'), ["KeyError\n why?"]),
        (user(f"{REMINDER}\n\na side question"), ["a side question"]),
        (user("<bash-input>ls</bash-input>", "<bash-stdout>main.py</bash-stdout>"), []),
        (user("<div> is never closed"), ["<div> is never closed"]),
        (
            user(
                "<command-message>review</command-message>\n<command-name>/review</command-name>\n"
                "<command-args>the parser</command-args>",
                "You are a careful reviewer.",
            ),
            ["/review the parser"],
        ),
        (
            ChatMessage(
                "system", ["The user sent a new message while you were working:\nalso zero\n\nIMPORTANT: Go on."]
            ),
            ["also zero"],
        ),
        (
            user(
                results=[ToolResult("1", "The user doesn't want to proceed. To tell you how, the user said:\nno", True)]
            ),
            ["no"],
        ),
    ],
)
def test_what_the_person_typed_into_claude_code(message, typed):
    assert words(CLAUDE, message) == typed


@pytest.mark.parametrize(
    ("text", "is_typed"),
    [
        ("Continue from where you left off.", False),
        ("Continue from where you left off. This session moved to a new runner; files you created", False),
        ("Continue from where you left off. Note: this session was automatically restarted after", False),
        ("Claude Code restarted in the middle of your last turn. Continue from where you left off.", False),
        ("Tool loaded.", False),
        ("Continue from where you left off, but round each refund half up", True),
        ("Continue from where you left off. Use a dict.", True),
        ("Claude Code restarted, so run the tests again", True),
        ("Tool loaded. Now use it", True),
    ],
)
def test_a_prompt_may_begin_like_one_of_claude_codes_own(text, is_typed):
    assert words(CLAUDE, user(text)) == [text] * is_typed


def test_claude_codes_own_requests_are_not_the_persons():
    assert reading(CLAUDE, user("Give this a title"), tools=False).is_side
    assert reading(CLAUDE, user("The user stepped away and is coming back. Recap.")).is_side
    assert words(CLAUDE, user("no tools, please"), ChatMessage("system", ["# Environment"]), tools=False) == [
        "no tools, please"
    ]


def test_a_command_that_claude_code_was_not_allowed_is_no_run():
    call = ChatMessage("assistant", calls=[ToolCall("1", "Bash", {"command": "pytest"})])
    assert reading(CLAUDE, call, user(results=[ToolResult("1", "This command requires approval", True)])).commands == []


@pytest.mark.parametrize("headers", [{}, CLAUDE, codex()])
def test_a_call_is_one_run_however_many_results_name_it(headers):
    call = ChatMessage("assistant", calls=[ToolCall("1", "shell", '{"command": "pytest"}')])
    results = user(results=[ToolResult("1", "Exit code: 0\nOutput:\n1 passed")] * 50)
    assert [run.command for run in reading(headers, call, results).commands] == ["pytest"]


def test_codex_keeps_its_run_where_an_id_is_used_again_or_a_notice_comes_first():
    def step(command, *outputs):
        call = ToolCall("1", "shell", {"command": command})
        return [ChatMessage("assistant", calls=[call]), user(results=[ToolResult("1", output) for output in outputs])]

    history = [*step("ls", "Output:\nmain.py"), *step("pytest", "Working", "Exit code: 1\nOutput:\nF")]
    run = reading(codex(), *history).commands[-1]
    assert (run.command, run.exit_code, run.output) == ("pytest", 1, "F")


def test_what_the_person_typed_into_codex():
    added = user(
        "# AGENTS.md instructions for /work", "<environment_context>\n<cwd>/work</cwd>\n</environment_context>"
    )
    assert words(codex(), added, user("<b>bold</b>"), user("and this")) == ["<b>bold</b>", "and this"]
    assert words(codex(), user("old"), user("Another language model started to solve this problem."), user("new")) == [
        "new"
    ]
    aside = codex(thread_source="tui_side_chat", turn_trigger="user")
    assert words(aside, user("Side conversation boundary.\n\nEverything before…"), user("why?")) == ["why?"]
    assert reading(codex(thread_source="thread_title"), user("Give this a title")).is_side
    assert reading(codex(request_kind="compaction"), user("Summarise")).is_side
    helper = reading(codex(thread_source="subagent"), user("Do your part"))
    assert (helper.prompts, helper.is_side) == ([], False)


def test_a_long_command_of_codex_is_one_run_once_it_ends():
    def step(call, output):
        return [ChatMessage("assistant", calls=[call]), ChatMessage("tool", results=[ToolResult(call.id, output)])]

    begun = step(ToolCall("1", "exec_command", '{"cmd": "pytest"}'), "Process running with session ID 7\nOutput:\n..")
    ended = step(ToolCall("2", "write_stdin", '{"session_id": 7}'), "Process exited with code 1\nOutput:\nF")
    assert reading(codex(), *begun).commands == []
    (run,) = reading(codex(), *begun, *ended).commands
    assert (run.command, run.exit_code, run.output) == ("pytest", 1, "..F")


@pytest.mark.parametrize(
    ("sent", "typed"),
    [
        ("add a flag\n\nTo suggest changes to a file you MUST return the entire content.", ["add a flag"]),
        ("why?\n\nReply in English.\n", ["why?"]),
        ("# Fix any errors below, if possible.\n\nSyntaxError", []),
        ("# 1 SEARCH/REPLACE block failed to match!", []),
    ],
)
def test_what_the_person_typed_into_aider(sent, typed):
    assert words({}, user(sent), system="Act as an expert software developer.\nTake requests.") == typed


def test_aiders_commit_message_is_a_side_request():
    system = "You are an expert software engineer that generates concise, one-line Git commit messages"
    assert reading({}, user("# Diffs:"), system=system).is_side


def test_a_run_that_aider_repeats_is_another_run_and_keeps_its_id_in_the_history():
    ran = [
        user("I ran this command:\n\npython main.py\n\nAnd got this output:\n\n42"),
        ChatMessage("assistant", ["Ok."]),
    ]
    once, twice = (
        reading({}, *ran * n, user("next"), system="Act as an expert code analyst.").commands for n in (1, 2)
    )
    assert once[0] == twice[0] != twice[1]
