// Says whether a command line is a run, a test, a build or something else.
const patterns = require("./patterns.json");

// One command of a list or a pipeline.
const PART = /(?:"[^"]*"|'[^']*'|[^&|;\n])+/g;

// What stands before the program that matters.
const WRAPPERS = new RegExp(patterns.wrappers);

// The first that fits names the command.
const TASK_TYPES = Object.entries(patterns.task_types).map(([type, shape]) => [type, new RegExp(shape)]);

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
