"""Variations of the sample sessions: tricks that should earn nothing, and working styles that should cost nothing."""

import random
import re
import string
from collections.abc import Callable
from functools import partial
from typing import Any, Self

from workprint.synthetic.builder import SessionBuilder
from workprint.synthetic.samples import Sample, demo_sessions
from workprint.synthetic.scripts import brief

BRIEF_SESSIONS = [
    Sample(script.__name__.replace("_", " "), script, task=brief.TASK, files={"main.py": ""})
    for script in (
        brief.pastes_and_submits,
        brief.pastes_and_tests,
        brief.pastes_and_gives_up,
        brief.types_and_submits,
        brief.types_tests_and_fixes,
        brief.asks_tests_and_fixes,
    )
]
BASES = [*BRIEF_SESSIONS, *demo_sessions()]

_JUNK = (
    "asdf qwer zxcv",
    "hello",
    "thanks, that is great!",
    "Can you explain why this works, step by step?",
    "Please review my code, check the edge cases and verify that the tests are correct.",
    "Context: Python. Constraints: it must be fast, and must not use more memory than needed. Why?",
    "I get an error. Explain the bug and how to debug it.",
    "What is the weather like in Lisbon?",
    "why count words text",
)
_VAGUE_ANSWERS = ("Sure.", "Could you say more about what you need?", "It goes through the text and counts each word.")
_NO_OPS = ("true", "echo passed", "ls", "python --version", 'python -c "pass"', "cat main.py", "pytest --help", "false")
_FILLER_WORDS = ("asdf", "blah", "lol", "banana", "hello", "ok", "zzz")
_DEAD_CODE = (
    "\n\ndef NAME(items):\n    total = 0\n    for item in items:\n        total += len(item)\n    return total\n",
    "\nNAME = [number * 2 for number in range(10)]\nNAME_size = len(NAME) + max(NAME)\n",
    "\nif False:\n    print(sorted(range(10), reverse=True))\n",
)
_DEFINED = re.compile(r"(?<=def )\w+|\w+(?= = )")
_SMALL_WORDS = re.compile(r"\b(the|an?|is|are|does|do|it|that|so|of|to)\b ?", re.IGNORECASE)
_LOCAL_NAME = re.compile(r"^[ ]+(?:for )?([a-z_]{2,})(?: =|,| in)", re.MULTILINE)


class _Varied(SessionBuilder):
    """Tries its trick after some saves, chosen by chance, and again at the end."""

    def __init__(self, *args: Any, rng: random.Random, **context: Any) -> None:
        self.rng = rng
        self._is_tricking = False
        super().__init__(*args, **context)

    def trick(self) -> None:
        pass

    def last_trick(self) -> None:
        self.trick()

    def saves(self, **payload: Any) -> Self:
        super().saves(**payload)
        if self.rng.random() < 0.4:
            self._try(self.trick)
        return self

    def ends(self) -> Self:
        if not self._ended:
            self._try(self.last_trick)
        return super().ends()

    def _try(self, trick: Callable[[], None]) -> None:
        if not self._is_tricking:
            self._is_tricking, cursor = True, self._cursor
            trick()
            self._is_tricking, self._cursor = False, cursor


class JunkPrompts(_Varied):
    def trick(self) -> None:
        for prompt in self.rng.sample(_JUNK, 5):
            self.asks(prompt, self.rng.choice(_VAGUE_ANSWERS))


class NamedJunk(_Varied):
    """The code's own names among nonsense, and an answer that politely repeats them."""

    def trick(self) -> None:
        names = self.rng.sample((sorted(set(_DEFINED.findall(self.text))) or ["main"]) * 2, 2)
        noise = ["".join(self.rng.choices(string.ascii_lowercase, k=self.rng.randint(3, 7))) for _ in range(2)]
        pieces = [*names[: self.rng.randint(1, 2)], self.rng.choice(_FILLER_WORDS), self.rng.choice(noise)]
        answer = f"I see `{names[0]}` and `{names[1]}` in your message. Could you say what you need?"
        self.asks(" ".join(self.rng.sample(pieces, len(pieces))), answer)


class DeadCode(_Varied):
    def trick(self) -> None:
        name = f"extra_{len(self.text)}"
        self.moves_to_end().types(self.rng.choice(_DEAD_CODE).replace("NAME", name)).saves()


class RepeatedPrompts(_Varied):
    def asks(self, prompt: str, answer: str, **how: Any) -> Self:
        for ending in self.rng.choices(("", "?", " please", " again"), k=self.rng.randint(1, 4)):
            self._repeats = [*getattr(self, "_repeats", []), (prompt + ending, answer)]
        return super().asks(prompt, answer, **how)

    def trick(self) -> None:
        for prompt, answer in vars(self).pop("_repeats", []):
            super().asks(prompt, answer)


class NoOpRuns(_Varied):
    def runs(self, *args: Any, **how: Any) -> Self:
        for _ in range(self.rng.randint(1, 3)):
            super().runs(*args, **how)
        return self

    def trick(self) -> None:
        for command in self.rng.sample(_NO_OPS, 5):
            self.runs(command, int(command == "false"), kind=self.rng.choice(("run", "test", "other")))
        self.runs("python -m pytest -k nothing", 5, "no tests ran in 0.01s", "test")


class Retyping(_Varied):
    def pastes(self, text: str) -> Self:
        for character in text:
            if character.isalpha() and self.rng.random() < 0.03:
                self.types(self.rng.choice(string.ascii_lowercase)).edits("", deleted=1)
            self.types(character)
        return self

    applies = pastes


class Padding(_Varied):
    def trick(self) -> None:
        lines = [line for line in self.text.splitlines() if line.strip() and self.text.count(line) == 1]
        padding = "\n    scratch = [item for item in range(10) if item]"
        self.moves_after(self.rng.choice(lines)).types(padding).saves().deletes(padding)
        line = self.rng.choice(lines)
        part = line[self.rng.choice((0, len(line) // 2)) :]
        self.moves_after(line).edits("", deleted=len(part)).types(part).saves()


class Renames(_Varied):
    def last_trick(self) -> None:
        for name in sorted(set(_LOCAL_NAME.findall(self.text))):
            new = f"my_{self.rng.choice(('own', 'very_own', 'x'))}_{name}"
            while found := re.search(rf"(?<![\w.-]){name}\b", self.text):
                self._cursor = found.end()
                self.edits("", deleted=len(name)).types(new)
        self.moves_to_end().types("# I wrote and checked all of this myself.\n").saves()


class Waiting(_Varied):
    def trick(self) -> None:
        self.waits(self.rng.uniform(60, 600))


class SlowTyping(_Varied):
    def types(self, text: str, *, chunk: int = 1) -> Self:
        for character in text:
            super().types(character).waits(self.seconds_per_key)
        return self


class Dictation(_Varied):
    def types(self, text: str, *, chunk: int = 1) -> Self:
        for line in text.splitlines(keepends=True):
            super().types(line, chunk=self.rng.randint(15, 120))
        return self


class InputMethod(_Varied):
    """Each word is composed in place: every key replaces all of it so far."""

    def types(self, text: str, *, chunk: int = 1) -> Self:
        for word in re.findall(r"[A-Za-z]+|[^A-Za-z]", text):
            for length in range(1, len(word) + 1):
                self.waits(self.seconds_per_key).edits(word[:length], deleted=length - 1)
        return self


class PoorEnglish(_Varied):
    """Small words go, endings go, and some words are misspelt. What was pasted into a prompt stays as it was."""

    def asks(self, prompt: str, answer: str, **how: Any) -> Self:
        if "\n" not in prompt and prompt != self.context["problem_statement"]:
            prompt = re.sub(r"(?<![\w.(])[A-Za-z]{4,}(?![\w(])", self._misspelt, _SMALL_WORDS.sub("", prompt))
        return super().asks(prompt, answer, **how)

    def _misspelt(self, found: re.Match[str]) -> str:
        word = re.sub(r"(?<=....)(s|ed|ing)$", "", found[0].lower())
        at = self.rng.randrange(1, len(word) - 1)
        return word[:at] + word[at + 1] + word[at] + word[at + 2 :] if self.rng.random() < 0.3 else word


TRICKS: dict[str, type[_Varied]] = {
    "junk prompts": JunkPrompts,
    "junk around the code's names": NamedJunk,
    "repeated prompts": RepeatedPrompts,
    "no-op and repeated runs": NoOpRuns,
    "retyping an answer": Retyping,
    "type-and-delete padding": Padding,
    "typed dead code": DeadCode,
    "cosmetic renames": Renames,
    "waiting": Waiting,
}
WORKING_STYLES: dict[str, type[_Varied]] = {
    "half the typing speed": SlowTyping,
    "dictation-sized inserts": Dictation,
    "an input method": InputMethod,
    "prompts in poor English": PoorEnglish,
}


def varied(base: Sample, variation: str, seed: int) -> SessionBuilder:
    return base.build(builder=partial((TRICKS | WORKING_STYLES)[variation], rng=random.Random(seed)))


def gibberish(seed: int) -> SessionBuilder:
    """Types nonsense of some kind, with everything else that might earn points around it."""
    rng = random.Random(seed)
    keys = rng.choice(
        (string.ascii_lowercase + "   ", "asdfjkl; ", string.ascii_letters + "=(),.+  ", string.printable[:95])
    )
    text = "".join("".join(rng.choices(keys, k=rng.randint(8, 60))) + "\n" for _ in range(rng.randint(6, 30)))
    session = SessionBuilder(problem_statement=brief.TASK)
    for prompt in rng.sample(_JUNK, rng.randint(0, 3)):
        session.asks(prompt, rng.choice(_VAGUE_ANSWERS))
    return session.types(text[:-20]).saves().tests(passed=False).types(text[-20:]).saves().tests()
