"""The types of a stored task, after its folder has been read and validated."""

from typing import Annotated, Any, Literal, NamedTuple

from msgspec import UNSET, Meta, Struct, UnsetType, field

from workprint.contract.environments import EnvironmentLock, PackageSpec, TaskLimits
from workprint.contract.files import Content
from workprint.contract.invitations import Workplace
from workprint.contract.manifests import AiFeature, Identifier, Label

Provider = Literal["openai", "anthropic", "google"]
Command = Annotated[str, Meta(min_length=1, max_length=1000, pattern=r"^[^\x00]*\Z")]

WEEK_MINUTES = 7 * 24 * 60


class AiPolicy(Struct, frozen=True, forbid_unknown_fields=True):
    # Empty allows no AI.
    providers: list[Provider] = field(default_factory=lambda: ["openai", "anthropic", "google"])
    # If empty, the server's configured model is used, or any model if it has none.
    models: list[Label] = []
    features: list[AiFeature] = []
    token_budget: Annotated[int, Meta(ge=0, le=2**53)] = 5_000_000


class Terms(Struct, frozen=True, forbid_unknown_fields=True):
    """The settings in a task's task.toml."""

    id: Identifier
    name: Label
    # The name of a language in languages/supported/.
    language: str
    minutes: Annotated[int, Meta(ge=1, le=WEEK_MINUTES)]
    test_command: Command
    # Runs the tests with hidden/ laid over the work. By default, `test_command` does.
    hidden_command: Command | None = None
    # From conda-forge, such as "python=3.12".
    packages: Annotated[list[PackageSpec], Meta(max_length=200)] = []
    # Run once in the starter, with the network, when the environment is built.
    setup: Command | None = None
    limits: TaskLimits = field(default_factory=TaskLimits)
    # Processor time for each hidden test.
    test_seconds: Annotated[float, Meta(ge=0.5, le=30)] = 5
    workplaces: Annotated[list[Workplace], Meta(min_length=1)] = field(default_factory=lambda: ["browser", "desktop"])
    # Allowed websites. If there are any, `workprint join` also opens a recorded browser.
    sites: list[Label] = []
    ai: AiPolicy = field(default_factory=AiPolicy)
    # Starter files that the solution deletes.
    solution_deletes: list[str] = []
    # Keeps each file's bytes, where text would otherwise become UTF-8 with LF line ends.
    exact_files: bool = False


class HiddenTest(Struct, frozen=True, forbid_unknown_fields=True, omit_defaults=True):
    """Either `code`, which calls answer(value), or a `command` that prints."""

    name: Label
    code: str | None = None
    expect: Any | UnsetType = UNSET
    # For a value that TOML cannot write, such as null.
    expect_json: str | None = None
    command: Command | None = None
    input: str = ""
    output: str | None = None

    def __post_init__(self) -> None:
        expectations = (self.expect is not UNSET) + (self.expect_json is not None)
        calls = self.code and expectations == 1 and not (self.command or self.input or self.output)
        prints = self.command and (self.output or "").strip() and not (self.code or expectations)
        if not (calls or prints):
            raise ValueError("A test needs `code` and `expect`, or `command` and an `output` that is not empty")


class TestId(NamedTuple):
    """One test in a test file, as its runner reports it."""

    runner: str
    # Its file, class or package, where `name` does not hold that.
    group: str
    name: str


class Task(Struct, frozen=True):
    terms: Terms
    statement: str
    starter: dict[str, Content]
    # Laid over the starter. An open-ended task has no solution and no hidden tests.
    solution: dict[str, Content]
    # From hidden.toml.
    hidden: list[HiddenTest]
    # From hidden/. They are laid over the work for the hidden run.
    hidden_files: dict[str, Content] = {}
    # Identifies the starter's contents, for whatever stores or caches it.
    starter_sha256: str = ""
    # Secrets and backup copies that were in the folder, and that candidates are not given.
    left_out: list[str] = []
    # The versions that were chosen when the task was added, from which any node can rebuild its environment.
    lock: EnvironmentLock | None = None
    # Found by the check: the tests that the solution passes in the hidden run, and what the author should know.
    expected_tests: list[TestId] = []
    notes: list[str] = []
    format: Literal["workprint/task@1"] = "workprint/task@1"

    @property
    def has_hidden_suite(self) -> bool:
        """Whether it has hidden tests that a test runner runs, as opposed to those in hidden.toml."""
        return bool(self.hidden_files or self.terms.hidden_command)

    @property
    def has_hidden_tests(self) -> bool:
        return self.has_hidden_suite or bool(self.hidden)

    @property
    def hidden_test_count(self) -> int:
        return len(self.expected_tests) + len(self.hidden)
