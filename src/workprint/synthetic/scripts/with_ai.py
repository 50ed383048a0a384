"""Sessions in which an AI writes much of the code."""

from workprint.synthetic.builder import SessionBuilder
from workprint.synthetic.scripts.steps import (
    APOSTROPHE_LOST,
    FILE_NOT_FOUND,
    QUOTES_KEPT,
    SAMPLE_RUN,
    SAMPLE_TOP,
    TIES_UNSORTED,
    check,
    fenced,
    imports,
    next_stub,
)
from workprint.synthetic.task import STARTER, STUB, TASK_PROMPT, pytest_report

_IMPORTS = "import argparse\nimport re\nimport sys\nfrom collections import Counter\n"
_COUNT = '    words = re.findall(r"{}", text.lower())\n    return Counter(words)\n'
_LETTERS, _WITH_QUOTES, _WHOLE_WORDS = "[a-z]+", "[a-z']+", "[a-z]+(?:'[a-z]+)*"
_MOST_COMMON = "    return Counter(counts).most_common(limit)\n"
_RANKED = "    ordered = sorted(counts.items(), key=lambda item: (-item[1], item[0]))\n    return ordered[:limit]\n"
_READ = '    with open(args.file, encoding="utf-8") as f:\n        text = f.read()\n'
_READ_OR_FAIL = """\
    try:
        with open(args.file, encoding="utf-8") as f:
            text = f.read()
    except FileNotFoundError:
        print(f"Error: {args.file} not found", file=sys.stderr)
        return 1
"""
_MAIN = """\
    parser = argparse.ArgumentParser(description="Count words in a file.")
    parser.add_argument("file", help="path to a text file")
    parser.add_argument("--top", type=int, default=10, help="how many words to show")
    args = parser.parse_args(argv)
{}    for word, count in top_words(count_words(text), args.top):
        print(word, count)
    return 0
"""


def _program(pattern: str, ranking: str, reading: str) -> str:
    text = STARTER["main.py"].replace("import sys\n", _IMPORTS)
    for body in (_COUNT.format(pattern), ranking, _MAIN.format(reading)):
        text = text.replace(STUB, body, 1)
    return text


def _paste_over_everything(session: SessionBuilder, prompt: str, code: str, before: str, after: str = "") -> None:
    session.asks(prompt, fenced(code, before, after), via="browser").waits(20).deletes(session.text).pastes(code)


def blind_copier(session: SessionBuilder) -> None:
    session.waits(260).visits("https://chatgpt.com/").waits(170)
    _paste_over_everything(
        session,
        f"{TASK_PROMPT}\n{session.text}",
        _program(_LETTERS, _MOST_COMMON, _READ),
        "Here is a complete `main.py`:",
        "I have not run this, so check it against your tests.",
    )
    session.saves().waits(230)
    _paste_over_everything(
        session, "make it better", _program(_LETTERS, _MOST_COMMON, _READ_OR_FAIL), "This version handles errors:"
    )
    session.saves().waits(240)


def ai_dependent_constructor(session: SessionBuilder) -> None:
    session.waits(140).visits("https://chatgpt.com/").waits(60)
    first = _program(_LETTERS, _MOST_COMMON, _READ)
    _paste_over_everything(session, f"solve this\n\n{TASK_PROMPT}", first, "Here is one way to do it:")
    failures = {"apostrophe": APOSTROPHE_LOST, "ties": TIES_UNSORTED, "missing_file": FILE_NOT_FOUND}
    check(session, **failures).waits(190)
    second = _program(_WITH_QUOTES, _MOST_COMMON, _READ_OR_FAIL)
    _paste_over_everything(
        session,
        pytest_report(**failures),
        second,
        "The pattern dropped apostrophes, and a missing file was not caught:",
    )
    check(session, quotes=QUOTES_KEPT, ties=TIES_UNSORTED).waits(220)
    third = _program(_WITH_QUOTES, _RANKED, _READ_OR_FAIL)
    _paste_over_everything(
        session, "still not working, fix it", third, "Sorry about that. Ties need a second sort key:"
    )
    check(session, quotes=QUOTES_KEPT).waits(200)
    _paste_over_everything(
        session,
        f"{pytest_report(quotes=QUOTES_KEPT)}\ngive me the full code",
        _program(_WHOLE_WORDS, _RANKED, _READ_OR_FAIL),
        "An apostrophe should count only between letters. The full file:",
    )
    check(session).waits(150)


def prompt_engineer_solver(session: SessionBuilder) -> None:
    session.waits(190).opens("test_main.py").waits(150).opens("main.py")
    session.visits("https://docs.python.org/3/library/collections.html#collections.Counter").waits(130)
    text = session.text.replace("import sys\n", _IMPORTS).replace(STUB, _COUNT.format(_WHOLE_WORDS), 1)
    text = text.replace(STUB, _RANKED, 1)
    session.delegates(
        "In main.py, implement only count_words and top_words. count_words: lower-case the text, use re.findall with "
        "a pattern that allows an apostrophe only between letters, return a Counter. top_words: it gets a plain dict, "
        "so avoid most_common; use sorted with count descending, then word ascending. Standard library only.",
        text,
        "I implemented `count_words` and `top_words` as you described, and left `main` alone.",
    ).waits(240)
    session.delegates(
        "Now main(argv): argparse with a positional file and --top as an int, default 10. Open it as utf-8. Catch "
        "FileNotFoundError only, print to stderr and return 1, with no sys.exit inside main. Print word and count "
        "separated by one space, return 0.",
        text.replace(STUB, _MAIN.format(_READ_OR_FAIL), 1),
        "`main` now parses the arguments, reports a missing file on stderr and returns the status.",
    ).waits(110)
    check(session).runs(SAMPLE_RUN, output=SAMPLE_TOP).waits(130)


def structured_collaborator(session: SessionBuilder) -> None:
    session.waits(160).opens("test_main.py").waits(120).opens("main.py")
    session.visits("https://docs.python.org/3/library/argparse.html").waits(60)
    body = _MAIN.format(_READ_OR_FAIL)
    session.asks(
        "Write only the body of main(argv): argparse, a positional file, --top as an int with default 10. It should "
        "call my count_words and top_words, and return 1 with a message on stderr for a missing file.",
        fenced(f"def main(argv):\n{body}", "This leaves the counting to your two functions:", "It needs `argparse`."),
    ).waits(100)
    session.moves_after(f"def main(argv):\n{STUB}").edits("", deleted=len(STUB)).applies(body)
    imports(session, before="import argparse\nimport re\n", after="from collections import Counter\n").waits(70)
    next_stub(session).types('    found = re.findall(r"[\\w\']+", text.casefold())\n    return Counter(found)\n')
    next_stub(session.waits(110)).types("    ranking = sorted(counts, key=lambda word: (-counts[word], word))\n")
    session.types("    return [(word, counts[word]) for word in ranking[:limit]]\n")
    check(session, quotes=QUOTES_KEPT).waits(90)
    session.asks(
        "test_quotes fails because my findall pattern in count_words keeps the quotes around 'hi'. "
        "Is it better to tighten the pattern, or to strip each word afterwards?",
        "Tighten the pattern: ask for word characters first, and allow an apostrophe only when more of them follow. "
        "Stripping works too, but a lone quote mark would leave you an empty word to filter out.",
    ).waits(75)
    check(session.replaces("[\\w']+", "\\w+(?:'\\w+)*")).waits(80)
    session.asks(
        "Your main only catches FileNotFoundError. What does open(args.file) do if the path is a directory?",
        "It raises `IsADirectoryError`, or `PermissionError` on Windows, and the user would see a traceback. "
        "All three are subclasses of `OSError`.",
    ).waits(60)
    session.replaces("FileNotFoundError", "OSError as problem").replaces(" not found", ": {problem.strerror}")
    check(session).runs(SAMPLE_RUN, output=SAMPLE_TOP).waits(70)
