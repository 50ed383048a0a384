// Reports terminal commands, tasks and debugging.
const vscode = require("vscode");
const { knownSecrets, redact } = require("./secrets");
const { taskTypeOf } = require("./shell");

// A test run's verdict and a traceback's cause both stand at the end.
const OUTPUT_CHARS = 8000;
// The news that a command ended comes just ahead of its output.
const OUTPUT_LAG_MS = 250;

exports.activate = (context, session) => {
  const running = new WeakMap();
  const newest = new WeakMap();
  const clean = (text) => redact(text, [session.token, ...knownSecrets(session.workspace, process.env)]);

  function started(key, command, task_type = taskTypeOf(command)) {
    // What was written before a run must stand before it in the record.
    session.disk.look();
    running.set(key, { command: clean(command).slice(0, OUTPUT_CHARS), task_type });
    session.emit("ide.task.started", running.get(key));
  }

  function ended(key, exit_code, printed) {
    const run = running.get(key);
    if (!running.delete(key)) return;
    session.disk.look();
    // cat, env and ssh print what is nobody's business. Only the output of the work itself is kept.
    const output = printed && run.task_type !== "other" ? clean(printed.trim()).slice(-OUTPUT_CHARS) : undefined;
    session.emit("ide.task.ended", { ...run, exit_code, output });
  }

  // A task's terminal reports its command too, and the task's own events say more.
  const taskIn = (terminal) => vscode.tasks.taskExecutions.find(({ task }) => terminal.name === task.name);

  context.subscriptions.push(
    vscode.window.onDidStartTerminalShellExecution(({ terminal, execution }) => {
      const task = taskIn(terminal);
      newest.set(terminal, task ?? execution);
      if (!task && execution.commandLine.value.trim()) started(execution, execution.commandLine.value);
    }),
    vscode.window.onDidEndTerminalShellExecution((end) => setTimeout(ended, OUTPUT_LAG_MS, end.execution, end.exitCode)),
    vscode.tasks.onDidStartTaskProcess(({ execution }) => {
      const command = commandOf(execution.task);
      started(execution, command, execution.task.group?.id === "test" ? "test" : taskTypeOf(command));
    }),
    vscode.tasks.onDidEndTaskProcess((end) => setTimeout(ended, OUTPUT_LAG_MS, end.execution, end.exitCode)),
    vscode.debug.onDidStartDebugSession((debug) => debug.parentSession || started(debug, `Debug: ${debug.name}`, "run")),
    vscode.debug.onDidTerminateDebugSession((debug) => ended(debug)),
  );

  try {
    // The stable way to read a command's output loses that of quick commands.
    const listener = vscode.window.onDidExecuteTerminalCommand(({ terminal, exitCode, output }) =>
      ended(newest.get(terminal), exitCode, output),
    );
    context.subscriptions.push(listener);
  } catch {
    // This editor lacks the proposed API. Commands and exit codes are still recorded.
  }
};

function commandOf({ execution, name }) {
  const words = [execution?.command ?? execution?.process ?? name, ...(execution?.args ?? [])];
  return execution?.commandLine ?? words.map((word) => word.value ?? word).join(" ");
}
