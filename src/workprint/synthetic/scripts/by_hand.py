"""Sessions in which the candidate writes the code."""

from workprint.synthetic.builder import SessionBuilder
from workprint.synthetic.scripts.steps import (
    APOSTROPHE_LOST,
    FILE_NOT_FOUND,
    MAIN_UNWRITTEN,
    QUOTES_KEPT,
    SAMPLE_RUN,
    SAMPLE_TOP,
    TIES_UNSORTED,
    check,
    imports,
    next_stub,
)

_ARGUMENTS = """\
    parser = argparse.ArgumentParser()
    parser.add_argument("file")
    parser.add_argument("--top", type=int, default=10)
    args = parser.parse_args(argv)
"""


def independent_solver(session: SessionBuilder) -> None:
    session.waits(150).opens("test_main.py").waits(110).opens("main.py")
    session.visits("https://docs.python.org/3/library/re.html#re.findall").waits(70)
    imports(
        session,
        before="import argparse\nimport re\n",
        after="from collections import Counter\nfrom pathlib import Path\n\n"
        "# Letters or digits, with apostrophes only between them.\n"
        'WORD = re.compile(r"\\w+(?:\'\\w+)*")\n',
    ).waits(60)
    next_stub(session).types("    return Counter(WORD.findall(text.casefold()))\n").saves().waits(95)
    next_stub(session).types("    ranked = sorted(counts.items(), key=lambda item: (-item[1], item[0]))\n")
    session.types("    return ranked[:limit]\n").saves().waits(120)
    next_stub(session).types(_ARGUMENTS).waits(80).types(
        "    try:\n"
        '        text = Path(args.file).read_text(encoding="utf-8")\n'
        "    except OSError as error:\n"
        '        print(f"cannot read {args.file}: {error.strerror}", file=sys.stderr)\n'
        "        return 1\n"
    )
    session.waits(45).types("    for word, count in top_words(count_words(text), args.top):\n")
    check(session.types("        print(word, count)\n    return 0\n"))
    session.runs(SAMPLE_RUN, output=SAMPLE_TOP).waits(90)
    session.opens("test_main.py").types('\n\ndef test_empty_text():\n    assert not count_words("")\n').saves()
    session.tests(output="........" + " " * 65 + "[100%]\n8 passed in 0.03s\n").waits(60)


def iterative_debugger(session: SessionBuilder) -> None:
    session.waits(80).visits("https://docs.python.org/3/library/stdtypes.html#str.split").waits(50)
    next_stub(session).types("    counts = {}\n    for word in text.lower().split():\n")
    session.types("        counts[word] = counts.get(word, 0) + 1\n    return counts\n").waits(50)
    next_stub(session).types("    pairs = sorted(counts.items(), key=lambda pair: pair[1], reverse=True)\n")
    session.types("    return pairs[:limit]\n").waits(70)
    imports(session, before="import argparse\n")
    next_stub(session).types(_ARGUMENTS).waits(40).types("    text = open(args.file).read()\n")
    session.types("    for word, count in top_words(count_words(text), args.top):\n")
    session.types("        print(word, count)\n    return 0\n")
    rest = {"ties": TIES_UNSORTED, "missing_file": FILE_NOT_FOUND}
    check(session, punctuation="assert {'end.': 1, 'end!': 1} == {'end': 2}", quotes=QUOTES_KEPT, **rest).waits(120)

    session.moves_after("import argparse\n").types("import re\n")
    session.replaces("text.lower().split()", 're.findall(r"[a-z]+", text.lower())')
    check(session, apostrophe=APOSTROPHE_LOST, **rest).waits(100)
    check(session.moves_after("[a-z").types("'"), quotes=QUOTES_KEPT, **rest).waits(140)

    session.moves_after("text.lower()):\n").types("        print(repr(word))\n").saves()
    session.runs("""python -c "import main; main.count_words(\\"'hi' hi\\")\"""", output="\"'hi'\"\n'hi'\n").waits(70)
    session.deletes("        print(repr(word))\n").replaces("[a-z']+", "[a-z]+(?:'[a-z]+)*")
    check(session, **rest).waits(160)
    check(session.replaces("pair[1], reverse=True", "(-pair[1], pair[0])"), missing_file=FILE_NOT_FOUND).waits(90)
    session.replaces(
        "    text = open(args.file).read()\n",
        "    try:\n"
        '        with open(args.file, encoding="utf-8") as source:\n'
        "            text = source.read()\n"
        "    except FileNotFoundError:\n"
        '        print("no such file:", args.file, file=sys.stderr)\n'
        "        return 1\n",
    )
    check(session).runs(SAMPLE_RUN, output=SAMPLE_TOP).waits(75)


def exploratory_learner(session: SessionBuilder) -> None:
    session.waits(170).searches("python split text into words without punctuation").waits(30)
    session.visits("https://docs.python.org/3/library/string.html#string.punctuation").waits(130)
    session.asks(
        "What is the difference between split() and strip()? I have to ignore punctuation around a word, "
        "but keep an apostrophe inside it. No code please, I want to write it myself.",
        "`split()` cuts a string into a list at whitespace. `strip(chars)` leaves the middle alone and removes any of "
        "`chars` from both ends. So if you split first and strip the punctuation from each piece, an apostrophe inside "
        "a word survives. A piece that was only punctuation ends up empty, so look out for that.",
        via="browser",
    ).waits(110)
    imports(session, before="import string\n")
    next_stub(session).types("    seen = {}\n    for piece in text.split():\n").waits(50)
    session.types("        word = piece.strip(string.punctuation).lower()\n        if word:\n").waits(70)
    session.types("            seen[word] = seen.get(word, 0) + 1\n    return seen\n").saves().waits(90)

    session.searches("python sort by two keys").visits("https://docs.python.org/3/howto/sorting.html").waits(240)
    session.asks(
        "For top_words the count must go down but the words must be in alphabetical order. "
        "What does it mean that sorted() is stable, and does that help here?",
        "Stable means that items whose keys are equal keep the order they already had. So you can sort in two passes, "
        "the less important key first: alphabetically, and then by count, descending. Words with the same count stay "
        "alphabetical, even with `reverse=True`.",
        via="browser",
    ).waits(140)
    next_stub(session).types("    by_name = sorted(counts.items())\n").waits(40)
    session.types("    by_count = sorted(by_name, key=lambda entry: entry[1], reverse=True)\n")
    check(session.types("    return by_count[:limit]\n"), **MAIN_UNWRITTEN)

    session.visits("https://docs.python.org/3/howto/argparse.html").waits(260)
    session.asks(
        "Why does main take argv and return a status, when it could read sys.argv and call sys.exit itself?",
        "It makes `main` an ordinary function. A test can hand it any list of arguments and look at the number that "
        "comes back, with no process to start and no `SystemExit` to catch. Only the last line of the file touches "
        "the real command line.",
        via="browser",
    ).waits(80)
    imports(session, before="import argparse\nimport os\n")
    next_stub(session).types(_ARGUMENTS).waits(120).types("    if not os.path.isfile(args.file):\n")
    session.types('        print("File not found:", args.file, file=sys.stderr)\n        return 1\n').waits(60)
    session.types("    with open(args.file) as handle:\n        counts = count_words(handle.read())\n").waits(45)
    session.types("    for word, times in top_words(counts, args.top):\n        print(word, times)\n    return 0\n")
    check(session).runs(SAMPLE_RUN, output=SAMPLE_TOP).waits(100)
