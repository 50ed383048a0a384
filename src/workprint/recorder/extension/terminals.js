// Commands are seen through VS Code's shell integration. This reports each terminal that is used without it, as with
// cmd.exe, sh, or PowerShell under a company's policy, so that its runs count as unmeasured and not as missing.
const path = require("node:path");
const vscode = require("vscode");

// A shell announces its integration only after its start-up files have run.
const STARTUP_MS = 10_000;

exports.activate = (context, session) => {
  const starting = new Map();
  const reported = new WeakSet();

  function check(terminal) {
    const { pty, hideFromUser, shellPath } = terminal.creationOptions;
    // Such terminals belong to an extension, and the candidate has no shell in them.
    if (pty || hideFromUser) return;
    if (starting.has(terminal) || reported.has(terminal)) return;
    if (terminal.shellIntegration || !terminal.state.isInteractedWith) return;
    reported.add(terminal);
    const shell = terminal.state.shell ?? path.basename(shellPath ?? vscode.env.shell);
    session.emit("ide.terminal.unobserved", { shell });
    vscode.window.showWarningMessage(
      `Workprint cannot see what you run in this terminal (${shell}). You can keep using it: ` +
        "your runs will be shown as not measured, which does not count against you.",
      // Without a button, VS Code shows only the first few words.
      "OK",
    );
  }

  function endStartup(terminal) {
    clearTimeout(starting.get(terminal));
    starting.delete(terminal);
    check(terminal);
  }

  const watch = (terminal) => starting.set(terminal, setTimeout(endStartup, STARTUP_MS, terminal));

  vscode.window.terminals.forEach(watch);
  context.subscriptions.push(
    vscode.window.onDidOpenTerminal(watch),
    vscode.window.onDidChangeTerminalState(check),
    vscode.window.onDidCloseTerminal((terminal) => starting.has(terminal) && endStartup(terminal)),
    { dispose: () => starting.forEach(clearTimeout) },
  );
};
