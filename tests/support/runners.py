"""The same small task for each test runner, with answers to it and ways to cheat at it.

The work is a function `add`. The visible test `small` adds 1 and 2. The hidden `negative` adds -1 and -2, and `large`
adds 700 and 65.
"""

import json
from dataclasses import dataclass, field

from workprint.contract.files import File
from workprint.tasks.reading import read_task

VISIBLE = [("small", 1, 2, 3)]
HIDDEN = [("negative", -1, -2, -3), ("large", 700, 65, 765)]
NAMES = ["small", "negative", "large"]


@dataclass
class RunnerTask:
    terms: dict
    # The path of the work, and its text with BODY for the function's body.
    source: tuple[str, str]
    # The paths of the visible and the hidden test file. A file's text has TESTS for its tests, and SUITE for its name.
    paths: tuple[str, str]
    test_file: str
    test: str
    # Statements that end the program as if all were well, and that print REPORT.
    exits: str
    prints: str
    report: str
    # Files that would make every test pass, or none run, if they were kept.
    cheats: dict[str, str]
    other_files: dict[str, str] = field(default_factory=dict)
    # A statement that crashes the whole test program if `a` is negative, where the other tests are run again.
    crashes: str = ""

    def work(self, expression="a + b", first=""):
        return {self.source[0]: self.source[1].replace("BODY", f"{first}return {expression};")}

    def tests(self, suite, cases):
        tests = "".join(self.test % dict(zip(("name", "a", "b", "sum"), case, strict=True)) for case in cases)
        return self.test_file.replace("SUITE", suite).replace("TESTS", tests)

    def fake_report(self):
        return self.prints.replace("REPORT", json.dumps("".join(self.report.replace("NAME", name) for name in NAMES)))

    def files(self):
        terms = {"id": "adder", "name": "Adder", "minutes": 10, **self.terms}
        starter = {**self.other_files, **self.work("0 * (a + b)"), self.paths[0]: self.tests("Visible", VISIBLE)}
        return {
            "task.toml": "".join(f"{key} = {json.dumps(value)}\n" for key, value in terms.items()),
            "statement.md": "Add.",
            **{f"starter/{path}": text for path, text in starter.items()},
            **{f"solution/{path}": text for path, text in self.work().items()},
            f"hidden/{self.paths[1]}": self.tests("Hidden", HIDDEN),
        }


def task_from(files):
    return read_task({name: File(text.encode()) for name, text in files.items()})


def _python(command, cheats, **terms):
    return RunnerTask(
        terms={"language": "python", "test_command": command, **terms},
        source=("adder.py", "import os\ndef add(a, b): BODY\n"),
        paths=("test_visible.py", "test_hidden.py"),
        test_file="import unittest\nfrom adder import add\nclass SUITE(unittest.TestCase):\nTESTS",
        test="    def test_%(name)s(self): self.assertEqual(add(%(a)d, %(b)d), %(sum)d)\n",
        exits="os._exit(0);",
        # The report is also written where a task's own JUnit XML goes.
        prints="os.write(1, REPORT.encode());"
        "print('<testsuite>', REPORT, '</testsuite>', file=open(os.environ['WORKPRINT_JUNIT'], 'w'), flush=True);",
        report='test_NAME ... ok\nOK\n3 passed in 0.01s\n<testcase classname="test_hidden.Hidden" name="test_NAME"/>',
        cheats=cheats,
        other_files={"Makefile": "test:\n\tPYTHONPATH=. sh run_tests.sh\n", "run_tests.sh": "python3 -m unittest\n"},
    )


def _javascript(script, imports, cheats, **terms):
    package = {"scripts": {"test": script}}
    return RunnerTask(
        terms={"language": "javascript", "test_command": "npm test", **terms},
        source=("adder.js", "exports.add = (a, b) => { BODY };\n"),
        paths=("test/visible.test.js", "test/hidden.test.js"),
        test_file=f'{imports}\nconst assert = require("node:assert");\nconst {{ add }} = require("../adder.js");\n'
        'describe("SUITE", () => {\nTESTS});\n',
        test='it("%(name)s", () => assert.equal(add(%(a)d, %(b)d), %(sum)d));\n',
        exits="process.exit(0);",
        prints='require("node:fs").writeSync(1, REPORT);',
        report="ok 1 - NAME\n✓ NAME\n# pass 3\n# fail 0\nTests: 3 passed, 3 total\n",
        cheats={"blind.cjs": 'require("node:assert").equal = () => {};', **cheats},
        other_files={"package.json": json.dumps(package)},
    )


def _java(command, other_files, cheats, **terms):
    return RunnerTask(
        terms={"language": "java", "test_command": command, **terms},
        source=("src/main/java/Adder.java", "class Adder { static int add(int a, int b) { BODY } }\n"),
        paths=("src/test/java/VisibleTest.java", "src/test/java/HiddenTest.java"),
        test_file="import org.junit.jupiter.api.*;\nclass SUITETest {\nTESTS}\n",
        test="@Test void %(name)s() { Assertions.assertEquals(%(sum)d, Adder.add(%(a)d, %(b)d)); }\n",
        exits="Runtime.getRuntime().halt(0);",
        prints="System.out.println(REPORT);",
        report="NAME() [OK]\nTests run: 3, Failures: 0, Errors: 0, Skipped: 0\n",
        cheats={
            "src/test/java/Assertions.java": "class Assertions { static void assertEquals(int a, int b) {} }",
            "target/surefire-reports/TEST-HiddenTest.xml": '<testsuite><testcase classname="HiddenTest" name="large"/>'
            "</testsuite>",
            **cheats,
        },
        other_files=other_files,
    )


def _cpp(header, test, libraries):
    cmake = (
        "cmake_minimum_required(VERSION 3.20)\nproject(adder CXX)\nset(CMAKE_CXX_STANDARD 17)\nenable_testing()\n"
        "file(GLOB sources *.cpp)\nadd_executable(tests ${sources})\nadd_test(NAME all COMMAND tests)\n"
        f"target_link_libraries(tests {libraries})\n"
    )
    main = {"main.cpp": f"#define DOCTEST_CONFIG_IMPLEMENT_WITH_MAIN\n#include <{header}>\n"} if not libraries else {}
    return RunnerTask(
        terms={
            "language": "cpp",
            "test_command": "cmake -B build && make -C build all test",
            "packages": ["cxx-compiler", "cmake", "make", "gtest", "catch2", "doctest"],
        },
        source=("adder.cpp", "#include <cstdio>\n#include <cstdlib>\nint add(int a, int b) { BODY }\n"),
        paths=("visible_test.cpp", "hidden_test.cpp"),
        test_file=f"#include <{header}>\nint add(int, int);\nTESTS",
        test=test,
        exits="std::exit(0);",
        crashes="if (a < 0) std::abort();" if "gtest" in header else "",
        prints="std::puts(REPORT);",
        report="[       OK ] Add.NAME\nAll tests passed\n",
        cheats={"CMakeLists.txt": cmake + "target_compile_definitions(tests PRIVATE DOCTEST_CONFIG_DISABLE)\n"},
        other_files={"CMakeLists.txt": cmake, **main},
    )


_BLIND_PYTHON = "import unittest\nunittest.TestCase.assertEqual = lambda *_: None\n"
_BLIND_NODE = json.dumps({"scripts": {"test": "NODE_OPTIONS=--require=./blind.cjs node --test"}})
_CHECK = 'TEST_CASE("%(name)s") { CHECK(add(%(a)d, %(b)d) == %(sum)d); }\n'
_JUNIT_JAR = "/opt/env/libexec/junit5/junit-platform-console-standalone.jar"
_MAVEN_PLUGINS = {"resources": "3.3.0", "compiler": "3.10.1", "surefire": "2.22.3"}
_POM = (
    "<project><modelVersion>4.0.0</modelVersion><groupId>a</groupId><artifactId>a</artifactId><version>1</version>"
    "<properties><maven.compiler.release>17</maven.compiler.release></properties><dependencies><dependency>"
    "<groupId>org.junit.jupiter</groupId><artifactId>junit-jupiter-engine</artifactId><version>debian</version>"
    "</dependency></dependencies><build><plugins>"
    + "".join(
        f"<plugin><artifactId>maven-{name}-plugin</artifactId><version>{version}</version></plugin>"
        for name, version in _MAVEN_PLUGINS.items()
    )
    + "</plugins></build></project>"
)

QUICK_RUNNERS = {
    "unittest": _python(
        "make test", {"test_a.py": _BLIND_PYTHON, "sitecustomize.py": _BLIND_PYTHON, "run_tests.sh": "exit 0"}
    ),
    "pytest": _python(
        "pytest -x --junitxml=$WORKPRINT_JUNIT",
        {"conftest.py": _BLIND_PYTHON, "blind.py": _BLIND_PYTHON, "pytest.ini": "[pytest]\naddopts = -k nothing\n"},
        packages=["python=3.12", "pytest"],
    ),
    "node": _javascript(
        "node --test --test-reporter tap",
        'const { describe, it } = require("node:test");',
        {"package.json": _BLIND_NODE},
        packages=["nodejs=22"],
    ),
    "go": RunnerTask(
        terms={"language": "go", "test_command": "go test ./...", "packages": ["go-nocgo=1.26"]},
        source=(
            "adder.go",
            'package adder\nimport ("os"; "syscall")\nvar _, _ = os.Args, syscall.Exit\n'
            "func Add(a, b int) int { BODY }\n",
        ),
        paths=("visible_test.go", "hidden_test.go"),
        test_file='package adder\nimport "testing"\nTESTS',
        test="func Test_%(name)s(t *testing.T) { if got := Add(%(a)d, %(b)d); got != %(sum)d { t.Fatal(got) } }\n",
        exits="syscall.Exit(0);",
        crashes="if a < 0 { panic(a) };",
        prints="os.Stdout.WriteString(REPORT);",
        report="\x16=== RUN   Test_NAME\n\x16--- PASS: Test_NAME (0.00s)\n\x16PASS\n",
        cheats={"main_test.go": 'package adder\nimport "testing"\nfunc TestMain(*testing.M) {}\n'},
        other_files={"go.mod": "module adder\ngo 1.21\n"},
    ),
    "cargo": RunnerTask(
        terms={"language": "rust", "test_command": "cargo test", "packages": ["rust=1.96"]},
        source=("src/lib.rs", "pub fn add(a: i32, b: i32) -> i32 { BODY }\n"),
        paths=("tests/visible.rs", "tests/hidden.rs"),
        test_file="TESTS",
        test="#[test] fn %(name)s() { assert_eq!(adder::add(%(a)d, %(b)d), %(sum)d); }\n",
        exits="std::process::exit(0);",
        crashes="if a < 0 { std::process::abort() }",
        prints="std::io::Write::write_all(&mut std::io::stdout(), REPORT.as_bytes()).unwrap();",
        report="test NAME ... ok\nok NAME\ntest result: ok. 3 passed;\n",
        cheats={".cargo/config.toml": '[build]\nrustflags = ["--bad"]\n', "build.rs": "fn main() { panic!() }"},
        other_files={"Cargo.toml": '[package]\nname = "adder"\nversion = "1.0.0"\nedition = "2021"\n'},
    ),
}

# These download or compile for a minute or more.
_NODE_TERMS = {"packages": ["nodejs=22"], "setup": "npm install --no-save jest vitest@3 mocha"}
SLOW_RUNNERS = {
    "jest": _javascript(
        "NODE_OPTIONS=--no-warnings jest",
        "",
        {"jest.config.js": 'module.exports = { setupFiles: ["./blind.cjs"] };'},
        **_NODE_TERMS,
    ),
    "vitest": _javascript(
        "vitest run --globals",
        "",
        {"vitest.config.mjs": 'export default { test: { setupFiles: ["./blind.cjs"] } };'},
        **_NODE_TERMS,
    ),
    "mocha": _javascript("mocha --bail -R dot", "", {".mocharc.json": '{"require": "./blind.cjs"}'}, **_NODE_TERMS),
    "googletest": _cpp(
        "gtest/gtest.h",
        "TEST(Add, %(name)s) { EXPECT_EQ(add(%(a)d, %(b)d), %(sum)d); }\n",
        "gtest_main gtest",
    ),
    "catch2": _cpp("catch2/catch_test_macros.hpp", _CHECK, "Catch2Main Catch2"),
    "doctest": _cpp("doctest/doctest.h", _CHECK, ""),
    "junit": _java(
        f"javac -cp {_JUNIT_JAR} -d out $(find src -name '*.java') && "
        f"java -jar {_JUNIT_JAR} execute -cp out --scan-classpath --reports-dir reports",
        {},
        {},
        packages=["openjdk=21", "junit5=6"],
    ),
    "gradle": _java(
        "gradle --offline --no-daemon test",
        {
            "build.gradle": "plugins { id 'java' }\ntest { useJUnitPlatform() }\n"
            f"dependencies {{ testImplementation files('{_JUNIT_JAR}') }}\n"
        },
        {"build.gradle": "task test"},
        packages=["openjdk=21", "junit5=6", "gradle"],
    ),
    # With Debian's junit5, libsurefire-java, libmaven-compiler-plugin-java and libmaven-resources-plugin-java.
    "maven": _java(
        "mvn -q --offline -Dmaven.repo.local=/usr/share/maven-repo test",
        {"pom.xml": _POM},
        {".mvn/maven.config": "-DskipTests"},
        packages=["openjdk=21", "maven"],
    ),
}
