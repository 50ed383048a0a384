// Says whether a command line is a run, a test, a build or something else.

// One command of a list or a pipeline.
const PART = /(?:"[^"]*"|'[^']*'|[^&|;\n])+/g;

// What stands before the program that matters.
const WRAPPERS = /^(?:\s|\w+=\S*|time\s|env\s|timeout\s+\S+|npx\s|(?:uv|poetry|pipenv|pdm|hatch)\s+run\s|(?:pnpm|bundle)\s+exec\s)+/;

// The first that fits any part of the line names it.
const TASK_TYPES = Object.entries({
  other: /^(?:python[\d.]*|py) -m (?:pip|venv|ensurepip)\b|^\S+ (?:--version|--help|-V)$/,
  test: /^(?:pytest|py\.test|tox|nox|jest|vitest|mocha|rspec|phpunit|ctest)\b|^(?:python[\d.]*|py) .*-m (?:pytest|unittest|doctest)\b|^node .*--test\b|^(?:npm|pnpm|yarn|bun|deno|go|cargo|dotnet|mvnw?|gradlew?|make|swift|mix)(?: run)? (?:test|t)\b|^(?:python[\d.]*|py|node|ruby|bash|sh) (?:\S*[\\/_.])?tests?[\w.-]*\.\w+(?: |$)/,
  build: /^(?:make|cmake|tsc|gcc|g\+\+|cc|clang|clang\+\+|javac|rustc|mypy|pyright|ruff|flake8|pylint|eslint)(?: |$)|^(?:npm|pnpm|yarn|go|cargo|dotnet|mvnw?|gradlew?|swift)(?: run)? (?:build|check|compile|lint|package|vet)\b|^(?:python[\d.]*|py) -m (?:py_compile|compileall|mypy|ruff)\b/,
  run: /^(?:python[\d.]*|py|node|deno|bun|tsx|ts-node|ruby|php|java|perl|bash|sh|flask|uvicorn) |^(?:python[\d.]*|py|node)$|^(?:npm|pnpm|yarn|go|cargo|dotnet|swift) (?:run|start)\b|^[\w-]+\.(?:py|js|sh|out|rb)(?: |$)/,
});

/** "& 'C:/My Tools/python.exe' main.py" gives "python main.py". */
function withBareProgram(part) {
  const [, program = "", rest] = part.replace(WRAPPERS, "").trim().match(/^("[^"]*"|'[^']*'|\S+)?(.*)$/s);
  const name = program.replace(/["']/g, "").split(/[\\/]/).at(-1).replace(/\.(exe|cmd|bat)$/i, "");
  return { line: name + rest, local: /^["']?\.[\\/]/.test(program) };
}

function taskTypeOf(command) {
  const types = (command.match(PART) ?? []).map((part) => {
    const { line, local } = withBareProgram(part);
    return TASK_TYPES.find(([, shape]) => shape.test(line))?.[0] ?? (local ? "run" : "other");
  });
  return ["test", "run", "build"].find((type) => types.includes(type)) ?? "other";
}

module.exports = { taskTypeOf };
