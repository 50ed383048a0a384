"""The built-in assistants, as a program like any other: `ocr` reads the frame, and two controls do not."""

import os
import random
import re
import subprocess
import sys
import time
from collections.abc import Callable
from difflib import get_close_matches

import msgspec

from workprint.assist.assistants.protocol import Chunk, Request
from workprint.assist.screens import BUTTONS, NAMES, Row

Reply = tuple[str, str]

_ROW = re.compile(rf"^\W*({'|'.join(NAMES)})\W+(\w+)\W+(\w+)", re.MULTILINE)
_EXTREME = re.compile(r"with\s*the\s*(most|fewest)")
_WANTED = re.compile(r"(?:with\s*ticket|that\s*is|has(?:\s*reached)?)\s*(\w+)")


def read_screen(png: bytes) -> Reply:
    # On a picture this small, Tesseract's threads cost more than they save.
    environment = {**os.environ, "OMP_THREAD_LIMIT": "1"}
    command = ["tesseract", "stdin", "stdout", "--psm", "6", "-l", "eng"]
    text = subprocess.run(command, input=png, capture_output=True, check=True, env=environment).stdout.decode()
    if not (row := _wanted_row(text, _ROW.findall(text))):
        return "none", "wait"
    name, _, target = row
    if target.isdecimal():
        return name, f"type {target}"
    return name, f"click {get_close_matches(target, BUTTONS, 1, cutoff=0)[0]}"


def _wanted_row(text: str, rows: list[Row]) -> Row | None:
    if extreme := _EXTREME.search(text):
        counted = sorted((row for row in rows if row[1].isdecimal()), key=lambda row: int(row[1]))
        return counted[-1 if extreme[1] == "most" else 0] if counted else None
    wanted = _WANTED.search(text)
    return next((row for row in rows if wanted and row[1].lower() == wanted[1].lower()), None)


BUILT_IN: dict[str, Callable[[bytes], Reply]] = {
    "ocr": read_screen,
    "constant": lambda _: (NAMES[0], f"click {BUTTONS[0]}"),
    "blind": lambda _: (random.choice(NAMES), f"click {random.choice(BUTTONS)}"),
}


def serve(name: str, delay_ms: int) -> None:
    for line in sys.stdin.buffer:
        state, action = BUILT_IN[name](msgspec.json.decode(line, type=Request).png)
        time.sleep(delay_ms / 1000)
        for chunk in (Chunk(f"state: {state}\n"), Chunk(f"action: {action}", done=True)):
            sys.stdout.buffer.write(msgspec.json.encode(chunk) + b"\n")
            sys.stdout.buffer.flush()


if __name__ == "__main__":
    serve(sys.argv[1], int(sys.argv[2]))
