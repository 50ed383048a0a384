// Restores into this window the edits that another window left unsaved, so that what is on screen is what is submitted.
// VS Code's own backups are not enough: they lag behind the typing, and code-server keeps them in the browser under a
// URL that changes at each start. The edit log has every keystroke.
const fs = require("node:fs");
const vscode = require("vscode");
const { isRunning } = require("./disk");
const { UNTITLED } = require("./edit-log");
const { spliceBetween } = require("./splices");

const CHECK_EVERY_MS = 1000;

exports.activate = (context, { documents, disk }) => {
  const { editLog, workspace, stream } = documents;
  const openDocument = (path) => vscode.workspace.textDocuments.find(({ uri }) => documents.pathOf(uri) === path);

  /** Replaces out-of-date text, such as an old backup's, with the recorded text, and saves it. */
  async function bringUpToDate(document, path) {
    const [shown, recorded] = [document.getText(), editLog.files.get(path).text];
    if (shown !== recorded) {
      const { offset, deleted, text } = spliceBetween(shown, recorded);
      const edit = new vscode.WorkspaceEdit();
      edit.replace(document.uri, new vscode.Range(document.positionAt(offset), document.positionAt(offset + deleted)), text);
      await vscode.workspace.applyEdit(edit);
    }
    if (!document.isUntitled) await document.save();
  }

  async function restoreFile(path) {
    const document = await vscode.workspace.openTextDocument(workspace.absolute(path));
    if (!editLog.files.get(path)?.holder || disk.isOverwritten(path)) return;
    // Another program wrote the file before the last edit, and that version was never recorded, so keep a backup.
    if (!editLog.hasHadText(path, disk.textOf(path))) fs.copyFileSync(workspace.absolute(path), workspace.absolute(`${path}~`));
    editLog.hold(path);
    await bringUpToDate(document, path);
  }

  async function restoreUntitled(path) {
    const tabs = vscode.window.tabGroups.all.flatMap((group) => group.tabs);
    const uri = tabs.map((tab) => tab.input?.uri).find((one) => one && documents.pathOf(one) === path);
    const document = openDocument(path) ?? (await vscode.workspace.openTextDocument(uri));
    // VS Code chooses a new tab's name. If it is that of another recorded tab, restore that one and open another.
    const given = documents.pathOf(document.uri);
    editLog.exclusively(() => {
      if (!editLog.files.has(given)) editLog.rename(path, given);
      editLog.hold(given);
    });
    await bringUpToDate(document, given);
    if (!uri) await vscode.window.showTextDocument(document, { preview: false, preserveFocus: true });
    if (given !== path && editLog.files.has(path)) await restoreUntitled(path);
  }

  async function recover(isLeft) {
    if (stream.closed) return;
    editLog.catchUp();
    for (const document of vscode.workspace.textDocuments.filter((one) => one.isDirty)) {
      const path = documents.pathOf(document.uri);
      if (!editLog.files.has(path) || editLog.files.get(path).text !== document.getText()) documents.reportUnseenEdits(document);
    }
    for (const [path, file] of [...editLog.files]) {
      if (file.holder && isLeft(file.holder)) await (path.startsWith(UNTITLED) ? restoreUntitled : restoreFile)(path);
    }
    for (const document of vscode.workspace.textDocuments.filter((one) => one.isDirty)) {
      const [path, text] = [documents.pathOf(document.uri), document.getText()];
      const file = editLog.files.get(path);
      const isBehind = file && file.text !== text && editLog.hasHadText(path, text);
      if (isBehind && (!file.holder || file.holder === process.pid)) await bringUpToDate(document, path);
    }
  }

  // Recoveries run one at a time. A file that cannot be opened now stays in the edit log for a later try.
  let queue = Promise.resolve();
  const enqueue = (isLeft) => (queue = queue.then(() => recover(isLeft)).catch(console.error));

  // The process of a closed browser tab can live on for hours, so the window in use takes over from running ones too.
  const timer = setInterval(() => enqueue((holder) => !isRunning(holder)), CHECK_EVERY_MS);
  let wasFocused = vscode.window.state.focused;
  context.subscriptions.push(
    { dispose: () => clearInterval(timer) },
    vscode.window.onDidChangeWindowState(({ focused }) => {
      if (focused && !wasFocused) enqueue((holder) => holder !== process.pid);
      wasFocused = focused;
    }),
  );
  enqueue(() => true);
};
