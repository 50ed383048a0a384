// The workspace's files as the AI panel reads and changes them. One that is not recorded, such as .env, is out of its reach.
const vscode = require("vscode");

const EDIT_FAILED = "The editor did not take the change. Try again.";

class PanelFiles {
  #session;

  constructor(session) {
    this.#session = session;
  }

  context() {
    const { document, selection } = vscode.window.activeTextEditor ?? {};
    const path = document && this.#session.documents.pathOf(document.uri);
    return path && this.#record().files.has(path) ? { path, text: document.getText(), selection: document.getText(selection) } : null;
  }

  list() {
    this.#session.disk.scan();
    const { files, renames } = this.#record();
    return { paths: [...files.keys()], renames };
  }

  async read(path) {
    return this.#record().files.has(path) ? (await this.#open(path)).getText() : null;
  }

  async insert(code, responseId) {
    const { document, selection, viewColumn } = vscode.window.activeTextEditor ?? {};
    if (!document || !this.#session.isRecorded(document.uri)) return "Open one of the task's files first, and put the cursor where the code should go.";
    // Whole lines of code do not belong on the end of another line.
    const lineSoFar = document.getText(new vscode.Range(selection.start.with({ character: 0 }), selection.start));
    const lead = selection.isEmpty && lineSoFar.trim() ? "\n" : "";
    const text = selection.isEmpty || selection.end.character === 0 ? code : code.replace(/\n$/, "");
    if (!(await this.#session.applyAiEdit(document, selection, lead + text, responseId))) return EDIT_FAILED;
    await vscode.window.showTextDocument(document, { viewColumn });
  }

  async replace(path, code, responseId) {
    if (!this.#record().files.has(path)) {
      const uri = this.#uriOf(path);
      if (!this.#session.isRecorded(uri)) return `${path} would not be recorded or submitted. Choose another file.`;
      const creation = new vscode.WorkspaceEdit();
      creation.createFile(uri);
      if (!(await vscode.workspace.applyEdit(creation))) return `${path} could not be created. Choose another file.`;
    }
    const document = await this.#open(path);
    const whole = new vscode.Range(document.positionAt(0), document.lineAt(document.lineCount - 1).range.end);
    if (!(await this.#session.applyAiEdit(document, whole, code, responseId))) return EDIT_FAILED;
  }

  async show(path) {
    await vscode.window.showTextDocument(await this.#open(path), { preview: false });
  }

  #record() {
    const { editLog } = this.#session.documents;
    editLog.catchUp();
    return editLog;
  }

  #uriOf(path) {
    return vscode.Uri.joinPath(vscode.Uri.file(this.#session.workspace), path);
  }

  /** A tab that has never been saved has no file to open, so the open documents come first. */
  async #open(path) {
    const open = vscode.workspace.textDocuments.find(({ uri }) => this.#session.documents.pathOf(uri) === path);
    return open ?? vscode.workspace.openTextDocument(this.#uriOf(path));
  }
}

module.exports = { PanelFiles };
