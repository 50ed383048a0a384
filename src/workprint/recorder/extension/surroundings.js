// Reports focus, problems in the code, AI extensions, and that this window is alive.
const vscode = require("vscode");
const { isAssistant } = require("./assistants");

const HEARTBEAT_MS = 15000;
// Half-typed lines raise and clear errors with every key.
const DIAGNOSTICS_SETTLE_MS = 750;
// No event says that an extension became active.
const ASSISTANTS_EVERY_MS = 2000;

exports.activate = (context, session) => {
  const reported = new Map();

  function emitIfNew(type, payload, quiet, uri) {
    const key = `${type} ${uri}`;
    if ((reported.get(key) ?? JSON.stringify(quiet)) === JSON.stringify(payload)) return;
    reported.set(key, JSON.stringify(payload));
    session.emit(type, payload, uri);
  }

  const reportFocus = ({ focused }) => emitIfNew("ide.focus.changed", { focused }, null);

  function reportAssistants() {
    const active = vscode.extensions.all.filter((extension) => isAssistant(extension) && extension.isActive);
    emitIfNew("ide.extensions.active", { extensions: active.map(({ id }) => id).sort() }, { extensions: [] });
  }

  const unsettled = new Map();
  function reportDiagnostics(uri) {
    unsettled.delete(String(uri));
    const count = (severity) => vscode.languages.getDiagnostics(uri).filter((one) => one.severity === severity).length;
    const counts = { errors: count(vscode.DiagnosticSeverity.Error), warnings: count(vscode.DiagnosticSeverity.Warning) };
    if (session.isRecorded(uri)) emitIfNew("ide.diagnostics.changed", counts, { errors: 0, warnings: 0 }, uri);
  }

  const timers = [
    setInterval(() => session.emit("session.heartbeat"), HEARTBEAT_MS),
    setInterval(reportAssistants, ASSISTANTS_EVERY_MS),
  ];
  context.subscriptions.push(
    { dispose: () => timers.forEach(clearInterval) },
    vscode.window.onDidChangeWindowState(reportFocus),
    vscode.languages.onDidChangeDiagnostics(({ uris }) => {
      for (const uri of uris) {
        clearTimeout(unsettled.get(String(uri)));
        unsettled.set(String(uri), setTimeout(reportDiagnostics, DIAGNOSTICS_SETTLE_MS, uri));
      }
    }),
  );
  reportFocus(vscode.window.state);
  reportAssistants();
};
