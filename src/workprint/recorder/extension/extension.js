// The extension's entry point. It reads the session.json that editor/profile.py wrote, and starts recording.
const fs = require("node:fs");
const path = require("node:path");
const vscode = require("vscode");
const { isAssistant } = require("./assistants");
const { Disk } = require("./disk");
const { Documents } = require("./documents");
const { EditLog } = require("./edit-log");
const { showStatus } = require("./status");
const { Stream } = require("./stream");
const { Workspace } = require("./workspace");

// Each exports activate(context, session).
const MODULES = [
  require("./editing"),
  require("./recovery"),
  require("./runs"),
  require("./terminals"),
  require("./surroundings"),
  require("./unrecorded-shown"),
  require("./panel"),
  require("./agents"),
];

const STOP_POLL_MS = 200;
// A save can wait for ever on a question in a window that nobody is looking at.
const SAVE_TIMEOUT_MS = 8000;

let closeRecord = () => {};

exports.activate = (context) => {
  const given = JSON.parse(fs.readFileSync(path.join(__dirname, "session.json"), "utf8"));
  if (fs.existsSync(given.stop_mark)) return;

  // While this mark is there and its process lives, the controller waits before it ends the session.
  const windowMark = path.join(given.windows, String(process.pid));
  fs.writeFileSync(windowMark, "");

  const stream = new Stream(given.spool, given.id, given.segment_bytes);
  const workspace = new Workspace(given.workspace, given.limits);
  const editLog = new EditLog(given.ledger, stream, given.client_no);
  const disk = new Disk(workspace, editLog);
  const byAssistant = (id) => isAssistant(vscode.extensions.getExtension(id) ?? { id, packageJSON: {} });
  const documents = new Documents({ workspace, editLog, disk, stream, isAssistant: byAssistant });
  const session = sessionFor(given, stream, documents, disk);
  const refreshStatus = showStatus(context, session, stream);

  let stopping = false;
  const poll = setInterval(async () => {
    refreshStatus();
    if (stopping || !fs.existsSync(given.stop_mark)) return;
    stopping = true;
    // Save open files, so that what the candidate sees is submitted. If that fails, editor/unsaved.py writes them.
    const timeout = new Promise((resolve) => setTimeout(resolve, SAVE_TIMEOUT_MS));
    await Promise.race([saveAll(documents), timeout]);
    disk.scan();
    closeRecord();
    refreshStatus();
  }, STOP_POLL_MS);

  closeRecord = () => {
    clearInterval(poll);
    disk.dispose();
    stream.close();
    editLog.flush();
    fs.rmSync(windowMark, { force: true });
  };

  editLog.begin();
  for (const module of MODULES) module.activate(context, session);
};

exports.deactivate = () => closeRecord();

async function saveAll(documents) {
  // The window answers requests in order, so once this one returns, every earlier keystroke has arrived here.
  await vscode.commands.getCommands(true).then(null, () => {});
  const unsaved = vscode.workspace.textDocuments.filter((one) => one.isDirty && !one.isUntitled);
  await Promise.allSettled(unsaved.filter((one) => !documents.hasNewerEditsElsewhere(one)).map((one) => one.save()));
}

function sessionFor(given, stream, documents, disk) {
  const { id, token, server, manifest, folder, workspace } = given;
  const emit = (type, payload, uri) => stream.emit(type, payload, uri && documents.pathOf(uri));
  const isRecorded = (uri) => documents.pathOf(uri) !== null;

  async function applyAiEdit(document, range, text, responseId) {
    const edit = new vscode.WorkspaceEdit();
    edit.replace(document.uri, range, text);
    const applied = await documents.fromResponse(document, responseId, () => vscode.workspace.applyEdit(edit));
    if (applied) emit("ide.ai.accepted", { response_id: responseId, accepted_text: text }, document.uri);
    return applied;
  }

  const gatewayUrl = `${server}/ai/v1`;
  return { id, token, server, gatewayUrl, manifest, folder, workspace, emit, isRecorded, applyAiEdit, documents, disk };
}
