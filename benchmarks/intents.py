"""Times the intent classifier: python -m benchmarks.intents"""

import time

from workprint.analysis.intents import classify
from workprint.analysis.intents.model import load_model

REPEATS = 200
PROMPTS = {
    "a short question": "why does the second test fail when the list is empty?",
    "100 KB of code": "what is wrong?\n" + "def total(rows):\n    return sum(row.price for row in rows)\n" * 1700,
    "100 KB of prose": "Every evening, several different reports should summarise whichever orders arrived late. "
    * 1150,
    "100 KB of short lines": "is it\n" * 17_000,
    "100 KB of Chinese": "请帮我检查一下这段代码为什么运行失败" * 1900,
    "100 KB of one letter": "a" * 100_000,
    "100 KB of brackets": "a[" * 50_000,
    "100 KB of dots": "a." * 50_000,
}

started = time.process_time()
load_model()
print(f"Loading the weights: {(time.process_time() - started) * 1000:.1f} ms")
for name, prompt in PROMPTS.items():
    started = time.process_time()
    for _ in range(REPEATS):
        classify(prompt)
    print(f"{name}: {(time.process_time() - started) / REPEATS * 1000:.2f} ms")
