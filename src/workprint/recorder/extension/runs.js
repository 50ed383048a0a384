// Reports terminal commands and debugging. A task announces its command in its terminal, as a shell does.
const vscode = require("vscode");
const { knownSecrets, redact } = require("./secrets");
const { keepsOutput, taskTypeOf } = require("./shell");

// How much of the end of the output is kept, since that is where test results and error causes are.
const OUTPUT_CHARS = 8000;
// VS Code reports a command's end slightly before its output, so wait this long for the output.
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
    // Scan now, so that files which the command wrote are recorded before its end.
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
    // This proposed API is used because the stable one loses the output of quick commands.
    const listener = vscode.window.onDidExecuteTerminalCommand(({ terminal, exitCode, output }) =>
      ended(newest.get(terminal), exitCode, output),
    );
    context.subscriptions.push(listener);
  } catch {
    // This editor lacks the proposed API. Commands and exit codes are still recorded.
  }
};
