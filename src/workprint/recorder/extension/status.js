// The status bar item that says whether this window is being recorded.
const vscode = require("vscode");

const EXPLANATION = `Recorded: the text of files in this session's folder, unsaved tabs and notebook cells, your edits, copies and pastes in them, the commands that you run here, the output of runs, tests and builds, and AI Assist.

Not recorded: files elsewhere, .env and other ignored files, dependency folders, and what you type in other programs.

End the session on the Workprint page.`;

/** Gives a function that brings the item up to date. */
function showStatus(context, session, stream) {
  const item = vscode.window.createStatusBarItem("workprint.status", vscode.StatusBarAlignment.Left, 1e6);
  item.name = "Workprint";
  item.command = "workprint.explain";
  item.tooltip = "What is recorded?";
  let elsewhere = false;

  function state() {
    if (stream.closed) return "$(circle-slash) Workprint: stopped";
    if (stream.behind) return "$(warning) Workprint: the disk is full, free some space";
    return `$(record) Workprint: recording${elsewhere ? " (not this file)" : ""}`;
  }

  function follow(editor) {
    elsewhere = editor !== undefined && !session.isRecorded(editor.document.uri);
    refresh();
  }

  function refresh() {
    if (item.text !== state()) item.text = state();
  }

  context.subscriptions.push(
    item,
    vscode.window.onDidChangeActiveTextEditor(follow),
    vscode.commands.registerCommand("workprint.explain", () =>
      vscode.window.showInformationMessage("What Workprint records in this editor", { modal: true, detail: EXPLANATION }),
    ),
  );
  follow(vscode.window.activeTextEditor);
  item.show();
  return refresh;
}

module.exports = { showStatus };
