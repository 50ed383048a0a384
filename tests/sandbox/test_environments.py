"""Building, sharing and rebuilding environments, with packages from a mirror on loopback."""

import shutil
import subprocess
import sys
import zipfile
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path

import psutil
import pytest
from msgspec import structs

from tests.support.environments import make_task, run_task
from tests.support.parts import eventually
from workprint.contract.errors import BadInput, ServerFault
from workprint.contract.files import File
from workprint.contract.settings import load_settings
from workprint.sandbox import bubblewrap
from workprint.sandbox.cache import remove_folder
from workprint.sandbox.environments import prepare_environment
from workprint.sandbox.limits import MIB, SandboxLimits, check_limits, task_limits
from workprint.store.database import Database, sqlite_url
from workprint.tasks.judge import run_hidden_tests
from workprint.tasks.library import get_task, list_tasks
from workprint.tasks.reading import solved_files

pytestmark = pytest.mark.slow

ROOT = Path(__file__).parents[2]
BUILD = """
import sys
from tests.support.environments import *
try:
    prepare_environment(load_settings(), make_task("true", packages=sys.argv[2:], setup=sys.argv[1]))
except Exception as error:
    print(error)
print(sorted(path.name.partition("-")[0] for path in load_settings().environments.glob("*-*")))
"""


def prepare(task):
    """The environment, and the steps that were taken to get it."""
    steps = []
    return prepare_environment(load_settings(), task, steps.append), steps


def entries(cache):
    return sorted(path.name.partition("-")[0] + path.suffix for path in cache.glob("*-*"))


@pytest.fixture(params=["overlay", "copy"])
def either_bubblewrap(request, monkeypatch, cache):
    if request.param == "copy":
        monkeypatch.setattr(bubblewrap, "_has_overlays", lambda: False)


def test_packages_are_installed_once_and_shared_between_tasks(channel):
    first = make_task("tool", packages=["tool"])
    environment, steps = prepare(first)
    assert "Installing packages: 1 of 1" in steps
    assert run_task(first).stderr == "tool 1.0\n"
    channel.requests.clear()
    other, steps = prepare(make_task("tool", {"other.txt": ""}, packages=["tool"]))
    assert (other.packages, steps, channel.requests) == (environment.packages, ["Writing the starter"], [])
    assert prepare(structs.replace(first, lock=environment.lock)) == (environment, [])


def test_a_new_node_rebuilds_the_locked_versions_though_newer_ones_exist(channel, cache):
    task = make_task(
        "tool; cat package-lock.json",
        packages=["tool"],
        setup="[ -f package-lock.json ] || date +%N > package-lock.json",
    )
    locked = structs.replace(task, lock=prepare(task)[0].lock)
    before = run_task(locked).stderr
    assert channel.url not in repr(locked.lock)
    remove_folder(cache)
    channel.publish_conda("tool", "2.0")
    assert run_task(task).stderr.startswith("tool 2.0")
    assert run_task(locked).stderr == before


def test_a_package_that_changed_since_it_was_locked_is_refused(channel, cache):
    task = make_task("tool", packages=["tool"])
    locked = structs.replace(task, lock=prepare(task)[0].lock)
    remove_folder(cache)
    channel.publish_conda("tool", "1.0", padding=5)
    with pytest.raises(ServerFault, match="could not be fetched"):
        prepare(locked)
    assert entries(cache) == []


def test_one_run_changes_nothing_for_the_next(channel, either_bubblewrap):
    task = make_task("cat deps/a note.txt; tool; ls ~/x", packages=["tool"], setup="mkdir deps; echo dep > deps/a")
    before = run_task(task).stderr
    assert before.startswith("dep\nstartertool 1.0\nls: ")
    changed = run_task(
        task, command="echo 1 > deps/a && rm note.txt && touch ~/x && echo done; echo > /opt/env/bin/tool"
    )
    assert changed.stderr.startswith("done\n") and "Read-only" in changed.stderr
    assert run_task(task).stderr == before


def test_a_run_sees_exactly_the_work_and_what_setup_left(either_bubblewrap):
    starter = {"kept": "1", "edited": "1", "gone/only": "1", "was-file": "1", "was-folder/a": "1"}
    task = make_task("find . ! -name . -printf '%P %y %s\\n' | sed 's/ d .*/ d/' | sort", starter, setup="touch made")
    changes = {"edited": "22", "gone/only": None, "was-file/a": "", "was-folder": File(b"\0\1\2"), "made/a": ""}
    assert run_task(task, changes | {"link": File(b"kept", "link")}).stderr.splitlines() == [
        *("edited f 2", "kept f 1", "link l 4", "made d", "made/a f 0", "was-file d", "was-file/a f 0"),
        "was-folder f 3",
    ]


def test_python_starts_from_compiled_files_that_never_hide_an_edit(either_bubblewrap):
    task = make_task(
        "python3 -v -c 'import a' 2>&1 | grep -e 'from.*work' -e ^said", {"a.py": "print('said 1')"}, setup=":"
    )
    assert "__pycache__/a." in run_task(task).stderr
    assert "said 2" in run_task(task, {"a.py": "print('said 2')"}).stderr


def test_a_server_that_is_not_root_builds_and_clears_away_too(cache, monkeypatch):
    monkeypatch.setenv("WORKPRINT_DATA", "/nonexistent")
    script = """
import os
from tests.support.environments import *
good, bad = (make_task("cat a/b", setup=f"mkdir a; echo made > a/b; chmod 500 a; {end}") for end in ("true", "false"))
run_task(good)
remove_folder(cache := load_settings().environments)
if os.geteuid() == 0:
    os.chown(cache.parent, 54321, 54321), os.setgroups([]), os.setgid(54321), os.setuid(54321)
try:
    run_task(bad)
except Exception as error:
    print(type(error).__name__, run_task(good).stderr, end="")
"""
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, cwd=ROOT)
    assert (done.stdout, entries(cache)) == ("BadInput made\n", ["starter"]), done.stderr


def test_a_task_stored_by_the_last_release_runs_as_before_and_needs_no_cache(cache, tmp_path):
    file = Path(zipfile.ZipFile(ROOT / "tests/formats/0002/backup.zip").extract("workprint.db", tmp_path))
    with closing(Database(sqlite_url(file))) as database, database.read() as connection:
        stored = list_tasks(connection)[0]
        task = get_task(connection, stored.id, stored.version)
    assert task_limits(load_settings(), task.terms) == SandboxLimits(seconds=3 * task.terms.test_seconds)
    assert run_hidden_tests(load_settings(), task, solved_files(task)).all_passed
    assert not run_hidden_tests(load_settings(), task, task.starter).all_passed
    assert not cache.exists()


def test_the_disk_limit_counts_what_a_run_writes_and_not_what_setup_left(either_bubblewrap):
    task = make_task("sleep 0.1", setup="head -c 8M /dev/urandom > big", disk_mib=4)
    assert run_task(task).exit_code == 0
    assert run_task(task, command="cp big copy; sleep 10").limit == "disk"


def test_a_large_starter_is_laid_out_once_and_a_small_one_needs_no_cache(cache):
    assert run_task(make_task("cat note.txt")).stderr == "starter"
    assert not cache.exists()
    task = make_task("ls | wc -l", {f"f{number}": "" for number in range(12_000)})
    assert (run_task(task, {"f1": None}).stderr, entries(cache)) == ("11999\n", ["starter"])


def test_setup_has_the_network_and_no_secret_and_a_run_has_neither(registry, cache, tmp_path, monkeypatch):
    registry.files["/dep"] = b"fetched"
    monkeypatch.setenv("WORKPRINT_OPENAI_API_KEY", "sk-secret")
    (tmp_path / "data").mkdir()
    fetch = f'python3 -c \'import urllib.request as r; r.urlretrieve("{registry.url}/dep", "dep")\''
    task = make_task("cat dep seen", setup=f"{fetch}; env > seen; ! ls {tmp_path}/data")
    task = structs.replace(task, solution={"answer": "sk-secret"}, hidden_files={"test": "sk-secret"})
    seen = run_task(task, command="cat dep; grep -r sk-secret /tmp").stderr
    assert (seen, registry.requests) == ("fetched", ["/dep"])
    assert "Connection refused" in run_task(task, command=fetch).stderr
    assert registry.requests == ["/dep"]


@pytest.mark.parametrize(
    ("packages", "said"),
    [
        (["tool=9"], r"(?s)no set of packages that fits.*tool"),
        (["tool >>1"], "no set of packages that fits"),
        (["elsewhere::tool"], "takes names and versions from conda-forge"),
        (["tool[channel=elsewhere]"], "takes names and versions from conda-forge"),
    ],
)
def test_packages_that_cannot_be_had_are_named(channel, cache, packages, said):
    with pytest.raises(BadInput, match=said):
        prepare(make_task("true", packages=packages))
    assert entries(cache) == []


def test_a_failing_setup_shows_its_output_and_leaves_nothing(cache):
    setup = "mkdir -p a/b; chmod 500 a; echo no such version at http://me:hunter2@mirror; (exit 4); echo went on"
    with pytest.raises(BadInput) as refusal:
        prepare(make_task("true", setup=setup))
    assert str(refusal.value) == "`setup` in task.toml failed. Its exit status was 4.\nno such version at http://mirror"
    assert entries(cache) == []


@pytest.mark.parametrize(
    ("arguments", "left"), [(["head -c 64M /dev/urandom > big || true"], []), (["true", "big"], ["solve"])]
)
def test_a_full_disk_is_named_and_leaves_nothing(channel, cache, arguments, left):
    channel.publish_conda("big", "1.0", padding=28 * MIB)
    small_disk = [shutil.which("bwrap"), "--unshare-user", "--uid", "1", "--dev-bind", "/", "/"]
    small_disk += ["--size", str(24 * MIB), "--tmpfs", cache.parent]
    done = subprocess.run(
        [*small_disk, sys.executable, "-c", BUILD, *arguments], capture_output=True, text=True, cwd=ROOT
    )
    assert done.stdout.startswith(f"The disk that holds {cache} is full"), done.stdout + done.stderr
    assert done.stdout.endswith(f"\n{left}\n")


def test_a_build_that_is_killed_is_never_used_and_the_next_clears_it_away(registry, cache):
    wait = f"python3 -c 'import urllib.request as r; r.urlopen(\"{registry.url}/go\")'"
    setup = f"echo once >> count; until {wait}; do sleep 0.1; done"
    with subprocess.Popen([sys.executable, "-c", BUILD, setup], cwd=ROOT) as builder:
        eventually(lambda: registry.requests)
        children = psutil.Process(builder.pid).children(recursive=True)
        builder.kill()
    eventually(lambda: not any(each.is_running() and each.status() != psutil.STATUS_ZOMBIE for each in children))
    assert entries(cache) == ["starter.unfinished"]
    registry.files["/go"] = b""
    assert run_task(make_task("true", setup=setup), command="cat count").stderr == "once\n"
    assert entries(cache) == ["starter"]


def test_two_processes_that_need_the_same_environment_build_it_once(channel):
    channel.files["/ran"] = b""
    setup = f"python3 -c 'import urllib.request as r; r.urlopen(\"{channel.url}/ran\")'; sleep 0.5"

    def build(_):
        return subprocess.check_output([sys.executable, "-c", BUILD, setup, "tool"], text=True, cwd=ROOT)

    with ThreadPoolExecutor() as threads:
        assert list(threads.map(build, range(2))) == ["['packages', 'solve', 'starter']\n"] * 2
    assert channel.requests.count("/ran") == 1


def test_named_files_are_handed_back_and_links_and_pipes_are_not():
    command = "mkdir -p a/b; printf '\\377' > a/b/r.xml; echo 1 > /tmp/r; mkfifo p.xml; ln -s /proc/1/fd/0 l.xml"
    run = run_task(make_task(command), outputs=["**/*.xml", "/tmp/r", "missing"])
    assert run.outputs == {"a/b/r.xml": b"\xff", "/tmp/r": b"1\n"}
    assert run_task(make_task("truncate -s 40M r"), outputs=["r"]).limit == "disk"


def test_a_task_raises_its_limits_only_up_to_the_admins_ceiling(monkeypatch):
    assert task_limits(load_settings(), make_task("true").terms) == SandboxLimits(seconds=15)
    greedy = make_task("python3 -c 'b = b\"x\" * 600 * 2**20; import time; time.sleep(0.3)'", memory_mib=1024)
    check_limits(load_settings(), greedy.terms)
    assert run_task(greedy).exit_code == 0
    monkeypatch.setenv("WORKPRINT_SANDBOX_MAX_MEMORY_MIB", "400")
    assert run_task(greedy).limit == "memory"
    with pytest.raises(BadInput, match=r"memory_mib = 1024, and this server allows 400.*SANDBOX_MAX_MEMORY_MIB"):
        check_limits(load_settings(), greedy.terms)
