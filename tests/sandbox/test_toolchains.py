"""Real toolchains in the sandbox, with their dependencies from a mirror on loopback."""

import hashlib
import json
import uuid

import pytest
from msgspec import structs

from tests.support.environments import make_task, run_task, tarred
from tests.support.hiring import zipped
from workprint.contract.settings import load_settings
from workprint.sandbox.cache import remove_folder
from workprint.sandbox.environments import prepare_environment
from workprint.sandbox.registries import setup_settings

# The first test to need a toolchain downloads it.
pytestmark = [pytest.mark.slow, pytest.mark.timeout(900)]

JAVA_CHURN = """
class Churn {
    public static void main(String[] arguments) throws Exception {
        byte[][] held = new byte[200][];
        for (int n = 0; n < 6000; n++) held[n % 200] = new byte[400_000];
        System.out.println(java.net.InetAddress.getLocalHost().isLoopbackAddress());
    }
}
"""
GO_TEST = """
package m
import ("net/http"; "net/http/httptest"; "os"; "testing"; "example.com/dep")
func TestLocal(t *testing.T) {
    if _, err := os.Stat("left-by-a-test"); err == nil { t.Fatal("an earlier run's file is here") }
    os.WriteFile("left-by-a-test", nil, 0o644)
    if _, err := http.Get(httptest.NewServer(http.NotFoundHandler()).URL); err != nil { t.Fatal(err) }
    if Answer != dep.Answer { t.Fatal("wrong") }
}
"""


@pytest.fixture
def fresh_task():
    """Makes a task whose `setup` has not been run before, and takes its starter out of the shared cache afterwards."""
    built = []

    def make(command, starter, packages, setup):
        task = make_task(command, starter | {"id": uuid.uuid4().hex}, packages, setup)
        built.append(prepare_environment(load_settings(), task))
        return structs.replace(task, lock=built[-1].lock)

    yield make
    for environment in built:
        remove_folder(environment.home.parent)


def publish_wheel(registry, version):
    metadata = f"Metadata-Version: 2.1\nName: wpdep\nVersion: {version}\n"
    wheel = "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n"
    info = {
        f"wpdep-{version}.dist-info/{name}": text
        for name, text in {"METADATA": metadata, "WHEEL": wheel, "RECORD": ""}.items()
    }
    path = f"/wpdep-{version}-py3-none-any.whl"
    registry.files[path] = zipped({"wpdep.py": f"print({version})", **info})
    registry.files["/simple/wpdep/"] = (
        registry.files.get("/simple/wpdep/", b"") + f'<a href="{path}">{path[1:]}</a>'.encode()
    )


def test_pip_uses_the_machines_index_and_a_rebuild_keeps_its_versions(registry, fresh_task, tmp_path, monkeypatch):
    (tmp_path / "pip.conf").write_text(f"[global]\nindex-url = {registry.url}/simple\nextra-index-url =\n")
    monkeypatch.setenv("PIP_CONFIG_FILE", str(tmp_path / "pip.conf"))
    for name in ("PIP_INDEX_URL", "PIP_EXTRA_INDEX_URL"):
        monkeypatch.delenv(name, raising=False)
    publish_wheel(registry, "1.0")
    task = fresh_task("python -m wpdep", {}, ["python=3.12", "pytest"], "pip install wpdep")
    assert task.lock.python_packages == ["wpdep==1.0"]
    publish_wheel(registry, "2.0")
    remove_folder(prepare_environment(load_settings(), task).home.parent)
    assert run_task(task).stderr == "1.0\n"
    remove_folder(prepare_environment(load_settings(), task).home.parent)


def test_go_runs_offline_from_a_warm_cache_that_never_hides_an_edit(registry, fresh_task, monkeypatch):
    module = {"go.mod": "module example.com/dep\n", "dep.go": "package dep\nconst Answer = 2\n"}
    registry.files |= {
        "/example.com/dep/@v/v1.0.0.mod": module["go.mod"].encode(),
        "/example.com/dep/@v/v1.0.0.info": b'{"Version": "v1.0.0"}',
        "/example.com/dep/@v/v1.0.0.zip": zipped({f"example.com/dep@v1.0.0/{name}": module[name] for name in module}),
    }
    monkeypatch.setenv("GOPROXY", registry.url)
    monkeypatch.setenv("GOSUMDB", "off")
    starter = {"go.mod": "module m\n\ngo 1.21\n\nrequire example.com/dep v1.0.0\n", "m_test.go": GO_TEST}
    task = fresh_task("go test ./...", starter | {"m.go": "package m\nconst Answer = 1\n"}, ["go-nocgo"], "go mod tidy")
    assert "example.com/dep" in task.lock.files["go.sum"]
    untouched = run_task(task, command="go test -x ./...").stderr
    assert "wrong" in untouched and "/compile " not in untouched
    solved = run_task(task, {"m.go": "package m\nconst Answer = 2\n"})
    assert solved.exit_code == 0, solved.stderr


def test_cargo_runs_offline_from_a_warm_cache_that_never_hides_an_edit(registry, fresh_task, tmp_path, monkeypatch):
    manifest = '[package]\nname = "{}"\nversion = "1.0.0"\nedition = "2021"\n'
    sources = {"Cargo.toml": manifest.format("dep"), "src/lib.rs": "pub const ANSWER: u8 = 2;"}
    crate = tarred({f"dep-1.0.0/{name}": text.encode() for name, text in sources.items()}, "gz")
    listing = {"name": "dep", "vers": "1.0.0", "deps": [], "features": {}, "cksum": hashlib.sha256(crate).hexdigest()}
    registry.files |= {"/config.json": json.dumps({"dl": registry.url}).encode(), "/dep/1.0.0/download": crate}
    registry.files["/3/d/dep"] = json.dumps(listing).encode()
    (tmp_path / "config.toml").write_text(
        f'source.crates-io.replace-with = "m"\nsource.m.registry = "sparse+{registry.url}/"\n'
        'registries.m.token = "hunter2"'
    )
    monkeypatch.setenv("CARGO_HOME", str(tmp_path))
    code = "#[test] fn same() {{ assert_eq!(dep::ANSWER, {}) }}"
    starter = {"Cargo.toml": manifest.format("m") + '[dependencies]\ndep = "1"\n', "src/lib.rs": code.format(1)}
    task = fresh_task("cargo test --lib", starter, ["rust"], "cargo fetch")
    untouched, solved = run_task(task), run_task(task, {"src/lib.rs": code.format(2)})
    assert "1 failed" in untouched.stderr and "Compiling" not in untouched.stderr
    assert "1 passed" in solved.stderr and "Compiling dep" not in solved.stderr
    assert run_task(task, command="grep -r hunter2 /tmp").stderr == ""


def test_a_jvm_keeps_its_heap_within_the_limit_and_says_nothing_of_it():
    starter = {"Churn.java": JAVA_CHURN}
    run = run_task(
        make_task("javac Churn.java && java Churn", starter, ["openjdk=21"], language="java", memory_mib=400)
    )
    assert (run.exit_code, run.limit, run.stderr) == (0, None, "true\n")


def test_postgresql_listens_on_localhost_inside_the_sandbox():
    start = "initdb --no-sync -D /tmp/db >/dev/null 2>&1 && pg_ctl -D /tmp/db -l /tmp/log -w start >/dev/null"
    run = run_task(make_task(f"{start} && psql -h localhost -Atc 'select 6 * 7' postgres", packages=["postgresql"]))
    assert (run.exit_code, run.stderr) == (0, "42\n")


def test_setup_is_given_registries_proxies_and_certificates_but_no_token(tmp_path, monkeypatch):
    certificate = "-----BEGIN CERTIFICATE-----\nCOMPANY\n-----END CERTIFICATE-----\n"
    (tmp_path / "ca.pem").write_text(f"{certificate}-----BEGIN PRIVATE KEY-----\nhunter2\n-----END PRIVATE KEY-----\n")
    (tmp_path / ".npmrc").write_text(
        f"@team:registry=http://127.0.0.1:1/\n//127.0.0.1:1/:_authToken=hunter2\ncafile={tmp_path}/ca.pem\n"
    )
    (tmp_path / ".m2").mkdir()
    (tmp_path / ".m2/settings.xml").write_text(
        '<settings xmlns="urn:m"><servers><server><password>hunter2</password></server></servers>'
        "<mirrors><mirror><url>http://127.0.0.1:2/</url></mirror></mirrors></settings>"
    )
    for name, value in {"HOME": tmp_path, "https_proxy": "http://127.0.0.1:3", "PIP_FIND_LINKS": tmp_path}.items():
        monkeypatch.setenv(name, str(value))
    monkeypatch.delenv("npm_config_userconfig", raising=False)
    given = setup_settings(tmp_path, tmp_path / "data")
    bundle = given.readable[given.variables["SSL_CERT_FILE"]].read_text()
    assert given.variables["npm_config_@team:registry"] == "http://127.0.0.1:1/"
    assert given.variables["https_proxy"] == "http://127.0.0.1:3"
    assert "<mirror><url>http://127.0.0.1:2/" in given.home_files[".m2/settings.xml"]
    assert certificate in bundle and "hunter2" not in bundle + repr(given)
    assert tmp_path not in given.readable.values()
