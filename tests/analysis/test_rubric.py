import pytest

from workprint.analysis.facts import SessionFacts
from workprint.analysis.score import analyse
from workprint.synthetic.builder import SessionBuilder
from workprint.synthetic.scripts.brief import CODE, TASK
from workprint.synthetic.scripts.steps import fenced

ANSWER = fenced(CODE, "This splits on whitespace and builds a plain dict, with no imports:")
SPECIFIC = "Write count_words(text): return a plain dict of counts, split on whitespace, no imports."
FAILURE = "FAILED test_main.py::test_case - assert {'The': 1} == {'the': 1}"
FIXED = CODE.replace("text.split", "text.lower().split")


def typed():
    return SessionBuilder(problem_statement=TASK).types(CODE).saves()


def pasted(prompt="do it"):
    return SessionBuilder(problem_statement=TASK).asks(prompt, ANSWER).pastes(CODE).saves()


def fixed_by_hand(session):
    return session.moves_after(" in text").types(".lower()").saves()


def fixed_by_ai(session, prompt):
    return session.asks(prompt, fenced(FIXED, "Lower the text first:")).deletes(CODE).pastes(FIXED).saves()


def part(session, name):
    return getattr(analyse(session.record()).dimensions, name)


def test_under_forty_characters_there_is_no_score():
    short, enough = (analyse(SessionBuilder().types(CODE[:length]).saves().record()) for length in (39, 40))
    assert (short.haci_score, short.haci_band, short.dimensions.ownership.score) == (None, None, None)
    assert "40 characters" in short.haci_reason
    assert (enough.haci_score, enough.haci_reason) == (50, None)


def test_using_no_ai_costs_nothing():
    result = analyse(typed().tests().record())
    assert (result.haci_score, result.haci_band) == (100, "high")
    assert result.dimensions.direction.score is result.dimensions.debugging.score is None


def test_haci_is_the_weighted_mean_of_its_parts():
    result = analyse(pasted(SPECIFIC).tests().record())
    assert [(feature.name, feature.contribution) for feature in result.top_features] == [
        ("verification", 37.5),
        ("direction", 17.5),
        ("ownership", 0),
    ]
    assert (result.haci_score, result.haci_band) == (55, "medium")


@pytest.mark.parametrize(
    ("prompt", "score"),
    [
        ("do it", 0),
        ("please " * 200, 0),
        (TASK, 35),
        (SPECIFIC, 70),
        ("pls make count_words(text), give dict of count, split on whitespce, plain no import", 70),
        ("Escribe count_words(text): devuelve un dict llano, con split por whitespace y sin imports (plain).", 70),
    ],
)
def test_direction_is_in_what_a_prompt_names(prompt, score):
    assert part(pasted(prompt), "direction").score == score


def test_a_prompt_in_chinese_is_read_against_its_answer():
    answer = fenced(CODE, "按空格分词，返回字典，不用第三方库：")
    session = SessionBuilder(problem_statement=TASK).asks(
        "写count_words(text)，按空格分词，返回字典，不用第三方库", answer
    )
    assert part(session.pastes(CODE), "direction").score == 70


@pytest.mark.parametrize(
    ("story", "score"),
    [
        (lambda: typed(), 0),
        (lambda: SessionBuilder().tests().types(CODE), 0),
        (lambda: typed().tests(), 100),
        (lambda: typed().runs(), 85),
        (lambda: typed().emit("ide", "ide.task.started", task_type="test", command="pytest"), 70),
        (lambda: typed().tests(passed=False), 40),
        (lambda: typed().runs("cd app && PYTHONPATH=. uv run pytest -x 2>&1 | tail", kind="other"), 100),
        (lambda: typed().runs(r'"C:\Program Files\Python\python.exe" .\main.py', kind="other"), 85),
        (lambda: typed().runs("""python -c "import main; print(main.count_words('a'))\""""), 85),
        (lambda: typed().runs("npm test", kind="other"), 100),
        (lambda: typed().runs("claude 'run pytest'", kind="test"), 0),
        (lambda: typed().runs("pip install pytest", kind="test"), 0),
        (lambda: typed().runs("pytest", 127, kind="test"), 0),
        (lambda: typed().opens("empty.py").runs("python empty.py"), 0),
        (lambda: SessionBuilder().delegates("do it", CODE).agent_tests(), 40),
        (lambda: typed().tests().types("# tidy\n"), 100),
    ],
)
def test_verification(story, score):
    assert part(story(), "verification").score == score


CRASH = 'Traceback (most recent call last):\n  File "main.py", line 2, in <module>\nKeyError: 1\n'


@pytest.mark.parametrize(
    ("command", "output", "passed", "score"),
    [
        ("pytest -q 2>&1 | tail -20", "3 failed, 1 passed in 0.1s", False, 40),
        ("pytest; echo $?", "\x1b[31m10 failed\x1b[0m in 0.1s\n1", False, 40),
        ("pytest || true", "1 passed, 1 error in 0.12s", False, 40),
        ("pytest && echo fine\ngit status", FAILURE, False, 40),
        ("python -m unittest |& tee log", "Ran 2 tests\n\nFAILED (failures=1)", False, 40),
        ("go test ./... | tail", "ok  \tone\t0.1s\nFAIL\ttwo\t0.1s", False, 40),
        ("npm test | tail", "# pass 2\n# fail 1", False, 40),
        ("python main.py 2>&1 | tail", CRASH, False, 40),
        ("pytest | tee log", f"{CRASH}3 passed, 1 xfailed in 0.1s", True, 100),
        ("cargo test | tail", "test result: ok. 2 passed; 0 failed", True, 100),
        ("python -m unittest; echo $?", "Ran 2 tests\r\n\r\nOK\r\n0", True, 100),
        ("pytest | head -1", "test session starts", None, 100),
        ("pytest -s | tail", "attempt 1 failed, retrying\n.\n=== 3 passed in 0.1s ===", True, 100),
        ("npx mocha | tail", "  2 passing\n  1 failing", False, 40),
        ("pytest &", "", None, 100),
        ("python main.py | head", "2 failed payments", None, 85),
        ("python main.py | head", f"{CRASH}Carried on.\nDone.", None, 85),
        ("cd app; pytest -k 'a|b' 2>&1 && echo fine;\n", "", True, 100),
        ("pytest \\\n  -q &> log", "", True, 100),
        ("echo a b | python main.py", "", True, 85),
        ("python main.py <<'EOF'\na b\nEOF", "", True, 85),
    ],
)
def test_an_exit_code_of_0_passes_a_run_only_if_it_is_the_runs_own(command, output, passed, score):
    session = typed().runs(command, 0, output, "run" if "main.py" in command else "test")
    assert [run.passed for run in SessionFacts.of(session.record()).runs] == [passed]
    verification = part(session, "verification")
    assert verification.score == score
    assert ("A passing test" in verification.reason) == (passed is True and score == 100)


@pytest.mark.parametrize("output", ["3 passed", "..."])
def test_a_fix_between_piped_runs_is_debugging(output):
    session = fixed_by_hand(typed().runs("pytest | tail", 0, FAILURE, "test")).runs("pytest | tail", 0, output, "test")
    assert part(session, "debugging").score == 100


def test_code_changed_after_the_last_run_is_only_partly_verified():
    verification = part(fixed_by_hand(typed().tests()), "verification")
    assert 80 < verification.score < 100
    assert "1 added line of 5 never ran" in verification.reason


def test_ownership_grows_with_what_is_done_about_taken_code():
    question = ("Why does counts.get need the 0?", "It is the count of a word that was not seen yet.")
    asked = pasted().asks(*question)
    assert part(pasted(), "ownership").score == 0
    assert part(asked, "ownership").score == 70
    assert 80 < part(fixed_by_hand(pasted()), "ownership").score < 100
    assert part(typed(), "ownership").score == 100
    prompt_id = analyse(asked.record()).prompts[-1].event_id
    assert prompt_id in part(asked, "ownership").evidence


def test_asking_about_a_function_does_not_repeat_asking_for_it():
    explanation = "It counts each word."
    assert part(pasted("Write count_words").asks("Explain count_words", explanation), "ownership").score == 70
    assert part(pasted("Write count_words").asks("Write count_words please", explanation), "ownership").score == 0


def test_a_bare_request_to_explain_counts_only_if_the_code_was_explained():
    explanation = "It splits the text, and counts.get gives 0 for a new word."
    assert part(pasted().asks("Can you explain this line by line?", explanation), "ownership").score == 70
    assert part(pasted().asks("Can you explain this line by line?", "Sure."), "ownership").score == 0
    assert part(pasted().asks("Can you explain this line by line?", ANSWER), "ownership").score == 0
    assert part(pasted().asks("sorry, i not get it?", explanation), "ownership").score == 70
    assert part(pasted().asks("asdf", explanation), "ownership").score == 0


@pytest.mark.parametrize("mash", ["a" * 300, "asdf\n" * 30, "asdf jkl;\njkl; asdf\nasdf;\n" * 10, "# notes\n" * 30])
def test_mashing_the_keys_is_not_code(mash):
    assert analyse(SessionBuilder().types(mash).saves().tests().record()).haci_score == 0


def test_a_generated_project_is_nobodys_work_but_a_copied_one_is_taken():
    def after(command):
        session = typed().emit("ide", "ide.task.started", command=command, task_type="other")
        text = "export function start(options) {\n  return createServer(options).listen(options.port);\n}\n"
        session.emit("ide", "ide.file.created", "file:web/index.js", text=text)
        return part(session.emit("ide", "ide.task.ended", command=command, exit_code=0), "ownership").score

    assert after("npm create vite") == 100
    assert after("cp ~/index.js web/") < 70


def test_a_question_before_the_code_arrived_is_not_about_it():
    session = SessionBuilder().asks("Why does counts.get need the 0?", "It is the count of a new word.")
    assert part(session.asks("do it", ANSWER).pastes(CODE), "ownership").score == 0


def test_one_question_does_not_speak_for_a_long_file():
    code = CODE + "".join(f"\ndef scale_{n}(size):\n    return size * {n}\n" for n in range(30))
    session = SessionBuilder().asks("do it", fenced(code, "Here:")).pastes(code)
    assert 5 < part(session.asks("Why does counts.get need the 0?", "For a new word."), "ownership").score < 20


def test_typing_a_taken_line_again_under_new_names_leaves_it_taken():
    line = "counts[word] = counts.get(word, 0) + 1"
    assert part(pasted().replaces(line, line.replace("counts", "tally")), "ownership").score == 0
    assert part(pasted().replaces(CODE, CODE.replace("counts", "all").replace("text", "input")), "ownership").score == 0


@pytest.mark.parametrize(
    ("story", "score"),
    [
        (lambda: fixed_by_hand(typed().tests(False, FAILURE)).tests(), 100),
        (
            lambda: fixed_by_ai(pasted().tests(False, FAILURE), "count_words must lower the text before split").tests(),
            85,
        ),
        (lambda: fixed_by_ai(pasted().tests(False, FAILURE), FAILURE).tests(), 50),
        (lambda: fixed_by_ai(pasted().tests(False, FAILURE), "fix it").tests(), 30),
        (lambda: fixed_by_hand(typed().tests(False, FAILURE)).tests(False, FAILURE), 30),
        (lambda: typed().tests(False, FAILURE), 0),
        # A failing test is not fixed by running something else.
        (lambda: fixed_by_hand(typed().tests(False, FAILURE)).runs(), 30),
        (lambda: SessionBuilder().tests(False).types(CODE).saves().tests(), None),
        (lambda: typed().tests(False).tests(), None),
        (lambda: typed().tests().runs("python main.py missing.txt", 1), None),
        (lambda: typed().runs(exit_code=130), None),
        (lambda: pasted().types("oops(").saves().tests(False).deletes("oops(").saves().tests(), None),
    ],
)
def test_debugging(story, score):
    assert part(story(), "debugging").score == score


UNWRITTEN = "FAILED test_main.py::test_main - NotImplementedError"


@pytest.mark.parametrize(
    ("report", "score"),
    [
        (UNWRITTEN, None),
        ("    except OSError:\n>       assert main([]) == 0\nE       NotImplementedError\n", None),
        ("Traceback (most recent call last):\n    raise NotImplementedError\nNotImplementedError\n", None),
        (f"{UNWRITTEN}\n{FAILURE}", 100),
        (f"{UNWRITTEN}\nFAILED test_main.py::test_top - KeyError: 'a'", 100),
    ],
)
def test_writing_a_stub_is_not_debugging(report, score):
    assert part(fixed_by_hand(typed().tests(False, report)).tests(), "debugging").score == score


def test_a_stub_that_is_never_written_stays_a_failure():
    assert part(typed().tests(False, UNWRITTEN), "debugging").score == 0


def test_asking_before_a_fix_by_hand_is_told_and_costs_nothing():
    session = typed().tests(False, FAILURE).tests(False, FAILURE)
    session.asks("Why does count_words treat The and the as two words?", "Words that differ in case count apart.")
    debugging = part(fixed_by_hand(session).tests(), "debugging")
    assert debugging.score == 100
    assert debugging.reason == "After 1 failed run, the code was fixed by hand, once the candidate had asked the AI."


def test_a_reason_names_what_cost_or_earned_points():
    more = "def longest(words):\n    return max(words, key=len)\n"
    hasty = pasted().asks("now the longest word", fenced(more, "Here:")).pastes(more).saves().tests()
    assert "took more code before running 5 lines" in part(hasty, "verification").reason
    assert "5 lines ran, but no test run" in part(typed().runs("python main.py"), "verification").reason
    assert part(pasted(TASK), "direction").reason.startswith("The one prompt gave some context but few specifics.")


def test_debugging_points_at_the_failure_and_the_fix():
    session = typed().tests(False, FAILURE)
    failure = session.last_event_id
    fix = fixed_by_hand(session).tests().last_event_id
    assert part(session, "debugging").evidence == [failure, fix]


@pytest.mark.parametrize(
    ("path", "code"),
    [
        ("main.js", "export function total(items) {\n  return items.reduce((sum, item) => sum + item.price, 0);\n}\n"),
        (
            "Main.java",
            "public class Main {\n  public static void main(String[] args) {\n    System.out.println(1);\n  }\n}\n",
        ),
        ("main.go", "package main\n\nfunc add(a int, b int) int {\n\treturn a + b\n}\n"),
        ("report.sql", "SELECT name, COUNT(*)\nFROM orders\nGROUP BY name\nORDER BY name;\n"),
        ("site.css", "body {\n  margin: 0 auto;\n  font-family: sans-serif;\n  color: black;\n}\n"),
        ("main.py", "def 数える(文):\n    単語たち = 文.split()\n    return len(単語たち) + len(単語たち[0])\n"),
    ],
)
def test_code_in_any_language_is_not_taken_for_gibberish(path, code):
    assert part(SessionBuilder(files={path: ""}).types(code), "ownership").score == 100


@pytest.mark.parametrize(
    ("code", "counts"),
    [
        ("def spare(items):\n    return [spare(item) for item in items]\n", False),
        ("sizes = list(range(9))\nlargest = max(sizes)\n", False),
        ("def spare(items):\n    return sorted(items)\nprint(spare([2, 1]))\n", True),
        ("def top_words(items):\n    return sorted(items)\n", True),
        ("def test_nothing():\n    assert sorted([]) == []\n", True),
        ("@app.get('/')\ndef index():\n    return sorted([])\n", True),
        ("limit = max(1, 2)\nprint(f'{limit}')\n", True),
    ],
)
def test_typed_code_beside_an_answer_counts_in_full_unless_nothing_uses_it(code, counts):
    reason = part(pasted().moves_to_end().types(code).saves(), "ownership").reason
    assert f"corrected {code.count(chr(10)) * counts} of" in reason


def test_a_function_that_nothing_calls_is_still_the_work_of_someone_who_took_nothing():
    session = SessionBuilder(problem_statement=TASK).types(CODE.replace("count_words", "solve")).saves()
    assert part(session, "ownership").score == 100


@pytest.mark.parametrize(
    ("prompt", "answer", "counts"),
    [
        ("count_words blah qzx", "I see `count_words`. What do you need?", False),
        ("counts zesc lol count_words", "I see `counts` and `count_words`. What do you need?", False),
        ("split syntax", "`text.split()` cuts at whitespace, as in `count_words`.", False),
        ("expalin split", "`text.split()` cuts at whitespace, as in `count_words`.", True),
        ("这段代码是什么意思", "`count_words` 用 `counts.get` 计数。", True),
        ("eleza count_words inavyohesabu maneno", "`count_words` inavyohesabu maneno: hutumia kamusi.", True),
    ],
)
def test_a_question_about_taken_code_counts_in_any_language_and_names_alone_do_not(prompt, answer, counts):
    assert (part(pasted().asks(prompt, answer), "ownership").score > 0) == counts
