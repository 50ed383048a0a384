// Tells the screenshot recorder (screenshots.py) when this window shows a file that must stay out of the record.
const fs = require("node:fs");
const path = require("node:path");
const vscode = require("vscode");

exports.activate = (context, session) => {
  if (!session.manifest.evidence_settings.screenshots_enabled) return;
  const mark = path.join(session.folder, "editor", `unrecorded-shown-${process.pid}`);
  const clear = () => fs.rmSync(mark, { force: true });

  function look() {
    // Tabs cover previews and diffs, which are not text editors.
    const inputs = vscode.window.tabGroups.all.map((group) => group.activeTab?.input);
    const shown = [
      ...vscode.window.visibleTextEditors.map((editor) => editor.document.uri),
      ...inputs.flatMap((input) => [input?.uri, input?.original, input?.modified]),
    ];
    if (shown.some((uri) => uri?.scheme === "file" && !session.isRecorded(uri))) fs.writeFileSync(mark, "");
    else clear();
  }

  context.subscriptions.push(
    vscode.window.onDidChangeVisibleTextEditors(look),
    vscode.window.tabGroups.onDidChangeTabs(look),
    { dispose: clear },
  );
  look();
};
