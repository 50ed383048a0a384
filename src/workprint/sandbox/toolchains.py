"""What each toolchain needs in order to start quickly in a sandbox with no network and read-only packages."""

from workprint.sandbox.bubblewrap import HOME, PACKAGES_FOLDER, WORK_FOLDER

# Run once in newly installed packages. It prints the variables that their activation scripts set.
PREPARE_PACKAGES = f"""
export CONDA_PREFIX={PACKAGES_FOLDER}
for script in $CONDA_PREFIX/etc/conda/activate.d/*.sh; do [ -f "$script" ] && . "$script"; done >&2
cd $CONDA_PREFIX
[ -x bin/python3 ] && bin/python3 -m compileall -qq -j 0 -x '/tests?/' lib/python3.*/
# The sandbox refuses PostgreSQL's usual kind of shared memory, since it could not count it.
for sample in share/postgresql.conf.sample share/postgresql/postgresql.conf.sample; do
    [ -f $sample ] && sed -i '$a shared_memory_type = sysv\\nshared_buffers = 32MB\\nmax_connections = 50' $sample
done
env -0 >&3
"""

VARIABLES = {
    # pip and npm install here when asked to install for the whole machine, since the packages are read-only.
    "PATH": f"{WORK_FOLDER}/.venv/bin:{WORK_FOLDER}/node_modules/.bin:{HOME}/.local/bin:{PACKAGES_FOLDER}/bin",
    "npm_config_prefix": f"{HOME}/.local",
    "PIP_BREAK_SYSTEM_PACKAGES": "1",
    "CARGO_HOME": f"{HOME}/.cargo",
    "GOTOOLCHAIN": "local",
    "npm_config_update_notifier": "false",
}
# So that a missing dependency is an error at once, and not after a minute of retries.
OFFLINE_VARIABLES = {"GOPROXY": "off", "CARGO_NET_OFFLINE": "true", "npm_config_offline": "true", "PIP_NO_INDEX": "1"}
