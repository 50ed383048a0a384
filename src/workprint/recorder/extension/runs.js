// Reports terminal commands and debugging. A task announces its command in its terminal, as a shell does.
const vscode = require("vscode");
const { knownSecrets, redact } = require("./secrets");
const { keepsOutput, taskTypeOf } = require("./shell");

// A test run's verdict and a traceback's cause both stand at the end.
const OUTPUT_CHARS = 8000;
// The news that a command ended comes just ahead of its output.
const OUTPUT_LAG_MS = 250;

exports.activate = (context, session) => {
  const running = new WeakMap();
  const newest = new WeakMap();
  const clean = (text) => redact(text, [session.token, ...knownSecrets(session.workspace, process.env)]);

  function started(key, command, task_type) {
    const task = { command: clean(command).slice(0, OUTPUT_CHARS), task_type };
    running.set(key, { task, isPrivate: !keepsOutput(command) });
    session.emit("ide.task.started", task);
  }

  function ended(key, exit_code, printed) {
    const run = running.get(key);
    if (!running.delete(key)) return;
    // What a command wrote must stand between its start and its end in the record.
    session.disk.scan();
    const output = printed && !run.isPrivate ? clean(printed.trim()).slice(-OUTPUT_CHARS) : undefined;
    session.emit("ide.task.ended", { ...run.task, exit_code, output });
  }

  context.subscriptions.push(
    vscode.window.onDidStartTerminalShellExecution(({ terminal, execution }) => {
      const command = execution.commandLine.value;
      newest.set(terminal, execution);
      if (command.trim()) started(execution, command, taskTypeOf(command));
    }),
    vscode.window.onDidEndTerminalShellExecution((end) => setTimeout(ended, OUTPUT_LAG_MS, end.execution, end.exitCode)),
    vscode.window.onDidCloseTerminal((terminal) => ended(newest.get(terminal), terminal.exitStatus?.code)),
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
