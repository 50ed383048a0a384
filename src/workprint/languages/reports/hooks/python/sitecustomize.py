"""Python imports this at every start in a test run. It makes pytest and unittest send each test's outcome.

It runs under the task's own Python, which may be old, and is also the pytest plugin.
"""

import json
import os
import sys
from importlib.machinery import PathFinder


def send(runner, name, status, message=""):
    line = json.dumps({"name": name, "status": status, "message": message[:600]})
    with open("/tmp/.workprint/stream", "w") as stream:
        stream.write(f"\x1e{runner}\x1f{line}")


def pytest_configure(config):
    # Neither a failure nor a file that cannot be imported may keep other tests from running.
    config.option.maxfail = 0
    config.option.continue_on_collection_errors = True


def pytest_collectreport(report):
    if report.failed:
        errors = [line[1:].strip() for line in report.longreprtext.splitlines() if line.startswith("E ")]
        send("pytest", report.nodeid, "not_loaded", "\n".join(errors))


def pytest_runtest_logreport(report):
    if report.failed:
        crash = getattr(report.longrepr, "reprcrash", None)
        send("pytest", report.nodeid, "failed", crash.message if crash else report.longreprtext)
    elif report.skipped:
        send("pytest", report.nodeid, "skipped")
    # A subtest that passes does not make the test around it pass.
    elif report.when == "call" and report.passed and not hasattr(report, "context"):
        send("pytest", report.nodeid, "passed")


def add_plugin(config):
    config.default_plugins += (__name__,)


def report_results(runner):
    def extend(method, report):
        original = getattr(runner.TextTestResult, method)

        def extended(self, test, *details):
            report(test, *details)
            return original(self, test, *details)

        setattr(runner.TextTestResult, method, extended)

    def failed(test, error):
        message = f"{error[0].__name__}: {error[1]}"
        if type(test).__name__ == "_FailedTest":
            send("unittest", test._testMethodName, "not_loaded", "\n".join(message.strip().splitlines()[-4:]))
        else:
            send("unittest", test.id(), "failed", message)

    extend("addSuccess", lambda test: send("unittest", test.id(), "passed"))
    extend("addSkip", lambda test, reason: send("unittest", test.id(), "skipped"))
    extend("addFailure", failed)
    extend("addError", failed)
    extend("addSubTest", lambda test, subtest, error: error and failed(test, error))


class ImportWatcher:
    """Changes a runner once it is imported, so that programs which use neither start no slower."""

    @staticmethod
    def find_spec(name, path=None, target=None):
        change = {"_pytest.config": add_plugin, "unittest.runner": report_results}.get(name)
        spec = change and PathFinder.find_spec(name, path)
        if not spec:
            return None
        load = spec.loader.exec_module

        def load_and_change(module):
            load(module)
            change(module)

        spec.loader.exec_module = load_and_change
        return spec


# What a test itself starts is not part of the report, and pytest-xdist's workers report through their parent.
if "PYTEST_CURRENT_TEST" not in os.environ and "PYTEST_XDIST_WORKER" not in os.environ:
    sys.meta_path.insert(0, ImportWatcher)
