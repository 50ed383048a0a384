"""What each toolchain needs in order to start quickly in a sandbox with no network and read-only packages."""

from workprint.contract.files import Files
from workprint.sandbox.bubblewrap import HOME, PACKAGES_FOLDER, WORK_FOLDER
from workprint.sandbox.limits import MIB, SandboxLimits

# Go compiles its standard library on first use, which takes far longer than most test suites. This is done once.
_GO_CACHE = f"{PACKAGES_FOLDER}/.go-build"
_COMMON_GO_PACKAGES = "bufio context database/sql encoding/csv encoding/json log/slog math/rand net/http/httptest"
# Go rewrites the date of each cached file that it uses, unless the date is recent. That would copy it in every run.
_POSTDATE = "-exec touch -t 209901010000 {} +"

# Run once in newly installed packages. It answers with the variables that their activation scripts set.
PREPARE_PACKAGES = f"""
export CONDA_PREFIX={PACKAGES_FOLDER}
for script in $CONDA_PREFIX/etc/conda/activate.d/*.sh; do [ -f "$script" ] && . "$script"; done
cd $CONDA_PREFIX
[ -x bin/python3 ] && bin/python3 -m compileall -qq -j 0 -x '/tests?/' lib/python3.*/
# The sandbox refuses PostgreSQL's usual kind of shared memory, since it could not count it.
for sample in share/postgresql.conf.sample share/postgresql/postgresql.conf.sample; do
    [ -f $sample ] && sed -i '$a shared_memory_type = sysv\\nshared_buffers = 32MB\\nmax_connections = 50' $sample
done
[ -x bin/go ] && (
    cd {WORK_FOLDER} && go mod init warm
    printf 'package warm\\n' | tee warm.go > warm_test.go
    printf 'import _ "%s"\\n' testing $(go list {_COMMON_GO_PACKAGES} 2>/dev/null) >> warm_test.go
    GOCACHE={_GO_CACHE} go test
    find {_GO_CACHE} -type f {_POSTDATE}
)
env -0 >&3
"""

# Runs its first argument, the task's `setup`. The second is the task's language.
RUN_SETUP = f"""
mkdir {HOME}/.cache
if [ -d {_GO_CACHE} ]; then
    cp -R --symbolic-link {_GO_CACHE} {HOME}/.cache/go-build && rm -f {HOME}/.cache/go-build/*.txt
fi
bash -ec "$1" || exit
[ "$2" = python ] && python3 -I -m compileall -qq -x '/(\\.?venv|node_modules)/' {WORK_FOLDER}
# Copies of what is now installed, and logs that name the registries.
rm -rf {HOME}/.npm {HOME}/.cache/pip {HOME}/.cache/uv
"""

# Runs its first argument, the task's `test_command`, without recording the tests' results in Go's cache.
WARM_CACHES = f"""
GOFLAGS="$GOFLAGS -count=1" sh -c "$1"
find {HOME}/.cache/go-build -type f -name '*-[ad]' {_POSTDATE}
"""

VARIABLES = {
    "PATH": f"{WORK_FOLDER}/.venv/bin:{WORK_FOLDER}/node_modules/.bin:{HOME}/.local/bin:{PACKAGES_FOLDER}/bin",
    # With the packages read-only, what pip and npm install for the whole machine goes to the home folder.
    "npm_config_prefix": f"{HOME}/.local",
    "PIP_BREAK_SYSTEM_PACKAGES": "1",
    "CARGO_HOME": f"{HOME}/.cargo",
    "GOTOOLCHAIN": "local",
    "npm_config_update_notifier": "false",
    "PIP_DISABLE_PIP_VERSION_CHECK": "1",
}
# So that a missing dependency is an error at once, and not after a minute of retries.
OFFLINE_VARIABLES = {
    "GOPROXY": "off",
    "CARGO_NET_OFFLINE": "true",
    "npm_config_offline": "true",
    "PIP_NO_INDEX": "1",
    "UV_OFFLINE": "1",
    "MAVEN_ARGS": "--offline",
}

# What installers write to record the versions that they chose.
LOCK_FILES = (
    *("package-lock.json", "yarn.lock", "pnpm-lock.yaml", "uv.lock", "poetry.lock"),
    *("Cargo.lock", "go.mod", "go.sum"),
)


def java_variables(limits: SandboxLimits) -> dict[str, str]:
    """A JVM sizes its heap by the whole machine's memory, and would pass the limit before it collected any garbage."""
    return {"JAVA_TOOL_OPTIONS": f"-Xmx{limits.memory_bytes // MIB // 2}m -XX:-UsePerfData"}


def build_caches(starter: Files) -> list[str]:
    """The folders, relative to HOME, in which this starter's compiler keeps work that it can tell is still valid."""
    caches = [".cache"] if any(path.rpartition("/")[2] == "go.mod" for path in starter) else []
    has_own_target = any(path.partition("/")[0] == "target" for path in starter)
    return [*caches, "work/target"] if "Cargo.toml" in starter and not has_own_target else caches
