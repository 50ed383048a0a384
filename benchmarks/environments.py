"""Times Run Tests against the same command outside the sandbox, and a second task's build against the first.

The two kinds of run take turns, each on a fresh edit of the solution. Outside the sandbox the same packages are
installed in a folder of their own, the home folder's caches are warm, and a compiled language gets a fresh checkout.
"""

import argparse
import asyncio
import os
import resource
import statistics
import subprocess
import tempfile
import time
from pathlib import Path

import rattler
from msgspec import structs

from workprint.contract.settings import load_settings
from workprint.filetree import overlay, tree_sha256, write_tree
from workprint.sandbox.bubblewrap import NOBODY_UID
from workprint.sandbox.cache import cache_folder, make_sandbox_folder, remove_folder
from workprint.sandbox.conda import locked_record
from workprint.sandbox.environments import prepare_environment
from workprint.tasks.judge import run_visible_tests
from workprint.tasks.reading import practice_task, shipped_names, shipped_task, solved_files

# PostgreSQL refuses to run as root.
BARE_USER = NOBODY_UID if os.geteuid() == 0 else None
COMPILED = ("go", "java", "rust", "cpp")
ACTIVATE = (
    'for script in "$CONDA_PREFIX"/etc/conda/activate.d/*.sh; do [ -f "$script" ] && . "$script"; done >&2; env -0'
)


def with_starter(task, extra):
    starter = overlay(task.starter, extra)
    return structs.replace(task, starter=starter, starter_sha256=tree_sha256(starter))


def all_tasks():
    large = {f"data/{number // 100}/{number}.txt": f"{number:10}" * 1000 for number in range(19_900)}
    return {name: shipped_task(name) for name in shipped_names()} | {
        "practice-cpp": practice_task("cpp"),
        "20000-files": with_starter(shipped_task("partial-refunds"), large),
    }


def timed(work, *arguments):
    """Seconds by the clock, and of processor time."""

    def now():
        usages = map(resource.getrusage, (resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN))
        return time.perf_counter(), sum(usage.ru_utime + usage.ru_stime for usage in usages)

    before = now()
    work(*arguments)
    return [end - start for start, end in zip(before, now(), strict=True)]


def install_bare(settings, task, folder):
    """Gives the variables for running the task's commands without a sandbox."""
    prefix, home = folder / "prefix", folder / "home"
    records = [locked_record(package) for package in prepare_environment(settings, task).lock.packages]
    downloads = cache_folder(settings) / "downloads/packages"
    asyncio.run(rattler.install(records, prefix, cache_dir=downloads, show_progress=False))
    home.mkdir()
    path = f"{folder}/work/node_modules/.bin:{prefix}/bin:/usr/local/bin:/usr/bin:/bin"
    variables = {name: value for name, value in os.environ.items() if not name.startswith(("PYTHON", "CARGO_HOME"))}
    variables |= {"HOME": str(home), "CONDA_PREFIX": str(prefix), "PATH": path}
    activated = subprocess.check_output(["bash", "-c", ACTIVATE], env=variables, text=True)
    return dict(line.split("=", 1) for line in activated.split("\0") if line)


def compare_runs(settings, name, task, repeats, folder):
    variables, work = install_bare(settings, task, folder), folder / "work"
    is_compiled = task.terms.language in COMPILED

    def bare(command):
        run = subprocess.run(["sh", "-c", command], cwd=work, env=variables, capture_output=True, user=BARE_USER)
        assert run.returncode == 0, run.stdout + run.stderr

    def sandboxed(files):
        run = run_visible_tests(settings, task, files)
        assert run.exit_code == 0, run.output

    inside, outside = [], []
    for repeat in range(repeats + 1):
        # Moving every line changes the compiled program too, so that Go cannot reuse the last run's result.
        edits = {path: "\n" * repeat + text for path, text in task.solution.items()}
        files = overlay(solved_files(task), edits)
        if is_compiled or not repeat:
            remove_folder(work)
            write_tree(work, files)
            for parent, _, _ in os.walk(work if repeat else folder):
                make_sandbox_folder(Path(parent))
            bare(task.terms.setup or "true")
        for path, text in edits.items():
            (work / path).write_text(text)
        outside.append(timed(bare, task.terms.test_command))
        inside.append(timed(sandboxed, files))
    line = f"{name:20} {task.terms.language:10}"
    for column in range(2):
        # The first of each only warms the caches.
        ours, theirs = (statistics.median(each[column] for each in times[1:]) for times in (inside, outside))
        goal = 2 * theirs if is_compiled else 1.1 * theirs + 0.1
        line += f" {theirs * 1000:7.0f} {ours * 1000:7.0f} {goal * 1000:7.0f} {'met' if ours <= goal else 'MISSED':7}"
    print(line, flush=True)


def compare_builds(settings, name, task, folder):
    """From an empty cache, so the first includes its downloads. `setup` is each task's own, so it is left out."""
    empty = structs.replace(settings, environments=folder / "environments")
    task = structs.replace(task, terms=structs.replace(task.terms, setup=None))
    first, _ = timed(prepare_environment, empty, task)
    second, _ = timed(prepare_environment, empty, with_starter(task, {"another.txt": ""}))
    print(
        f"{name:20} {first:7.1f} {second:7.2f} {second / first:7.3f} {'met' if second < first / 10 else 'MISSED'}",
        flush=True,
    )


def in_scratch_folder(compare, *arguments):
    folder = Path(tempfile.mkdtemp())
    try:
        folder.chmod(0o755)
        compare(*arguments, folder)
    finally:
        remove_folder(folder)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tasks", nargs="*", help="by default, all")
    parser.add_argument("--repeats", type=int, default=9)
    parser.add_argument("--only", choices=["runs", "builds"])
    options, settings = parser.parse_args(), load_settings()
    tasks = {name: task for name, task in all_tasks().items() if name in (options.tasks or [name])}
    if options.only != "builds":
        print(f"{'Median ms':32}{'by the clock':32}of processor time\n{'':31}" + "    bare sandbox    goal        " * 2)
        for name, task in tasks.items():
            in_scratch_folder(compare_runs, settings, name, task, options.repeats)
    if options.only != "runs":
        print(f"{'Seconds until ready':20}   first  second   ratio")
        for name, task in tasks.items():
            if task.terms.packages:
                in_scratch_folder(compare_builds, settings, name, task)


if __name__ == "__main__":
    main()
