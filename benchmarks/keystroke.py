"""Times the extension's work for each keystroke, inside real VS Code (code-server).

A second extension wraps the recorder's change handler in a timer. The handler includes both disk writes. It runs in
the extension host, so the editor has drawn the character before it starts.
"""

import argparse
import statistics
import tempfile
from pathlib import Path

from playwright.sync_api import sync_playwright

from tests.support.editor import controlling
from tests.support.parts import QUIET_CHROMIUM, eventually, program
from tests.support.server import serving

TIMER = {"name": "timer", "publisher": "example", "version": "1.0.0", "engines": {"vscode": "^1.97.0"}}
SCRIPT = """
const fs = require("node:fs"), vscode = require("vscode");
exports.activate = () => {
  const { Documents } = require(vscode.extensions.getExtension("workprint.recorder").extensionPath + "/documents");
  const changed = Documents.prototype.changed;
  Documents.prototype.changed = function (event) {
    const began = performance.now();
    changed.call(this, event);
    const spent = performance.now() - began;
    if (event.contentChanges.length) fs.appendFileSync(event.document.fileName + ".log", spent + "\\n");
  };
};
"""


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--keys", type=int, default=1000, help="keystrokes for each file")
    parser.add_argument("--kilobytes", type=int, nargs="+", default=[5, 50, 500])
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch, serving(Path(scratch)) as server, sync_playwright() as playwright:
        workspace = Path(scratch, "work")
        workspace.mkdir()
        for size in options.kilobytes:
            (workspace / f"{size}.txt").write_text("total = total + count(words, limit) # é\n" * (size * 1000 // 41))
        chromium = playwright.chromium.launch(executable_path=program("chromium"), args=QUIET_CHROMIUM)
        with controlling(chromium.new_context(), server, Path(scratch)) as controller:
            controller.start(workspace)
            controller.install({**TIMER, "activationEvents": ["*"]}, SCRIPT)
            editor = controller.open_editor()
            for size in options.kilobytes:
                editor.open(f"{size}.txt")
                editor.keyboard.press("PageUp")
                editor.keyboard.type(("12345 " * options.keys)[: options.keys], delay=40)
                report(size, workspace / f"{size}.txt.log", options.keys)


def report(size, log, keys):
    eventually(lambda: log.exists() and len(log.read_text().split()) >= keys)
    times = list(map(float, log.read_text().split()))
    cuts = statistics.quantiles(times, n=100, method="inclusive")
    print(
        f"{size:>4} KB file, {len(times)} keys: median {cuts[49]:.3f} ms, p95 {cuts[94]:.3f} ms, p99 {cuts[98]:.3f} ms"
    )


if __name__ == "__main__":
    main()
