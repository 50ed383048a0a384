// Runs the extension's record-keeping for two windows on one folder, with a script in place of VS Code.
const fs = require("node:fs");
const path = require("node:path");

const { extension, root, spool, ledger: editLogFile, limits, steps } = JSON.parse(fs.readFileSync(0, "utf8"));
const load = (name) => require(path.join(extension, name));

// Each step gets a tenth of a second of its own, in the recent past.
let elapsed = 0;
let opened = 0;
let began = Date.now() - 60000;
performance.now = () => elapsed;
Date.now = () => began + elapsed;

function openWindow() {
  const stream = new (load("stream").Stream)(spool, "session", 2000);
  // Each window's events are dated earlier than those of the one before, so only their counters can order them.
  const [emit, behind] = [stream.emit.bind(stream), opened++ * 1000];
  stream.emit = (...event) => {
    began -= behind;
    emit(...event);
    began += behind;
  };
  const workspace = new (load("workspace").Workspace)(root, limits);
  const editLog = new (load("edit-log").EditLog)(editLogFile, stream, 0);
  const disk = new (load("disk").Disk)(workspace, editLog);
  const documents = new (load("documents").Documents)({ workspace, editLog, disk, stream, isAssistant: () => false });
  editLog.begin();
  return { stream, disk, documents, open: new Map() };
}

const windows = [openWindow(), openWindow()];

function edit(window, document, from, to, text, source) {
  const contentChanges = [{ rangeOffset: from, rangeLength: to - from, text }];
  document.text = document.text.slice(0, from) + text + document.text.slice(to);
  document.version += 1;
  window.documents.changed({ document, contentChanges, detailedReason: { source, metadata: { source, kind: "type" } } });
}

function documentOf(window, file) {
  if (!window.open.has(file) && fs.existsSync(file)) {
    const text = fs.readFileSync(file, "utf8");
    window.open.set(file, { uri: { scheme: "file", fsPath: file }, text, version: 1, getText() { return this.text; } });
    window.documents.opened(window.open.get(file));
  }
  return window.open.get(file);
}

for (const [step, number, name, place, text] of steps) {
  elapsed += 100;
  const window = windows[number];
  const file = path.join(root, name);
  const document = ["type", "save", "revert", "close"].includes(step) && documentOf(window, file);
  if (step === "type" && document) {
    const offset = [...document.text].slice(0, place).join("").length;
    edit(window, document, offset, offset, text, "cursor");
  } else if (step === "save" && document) {
    fs.writeFileSync(file, document.text);
    window.documents.saved(document);
  } else if (step === "revert" && document && fs.existsSync(file)) {
    edit(window, document, 0, document.text.length, fs.readFileSync(file, "utf8"), "reloadFromDisk");
  } else if (step === "close" && document) {
    window.open.delete(file);
    window.documents.closed(Object.assign(document, { isClosed: true }));
  } else if (step === "write") {
    fs.appendFileSync(file, text);
    fs.utimesSync(file, Date.now() / 1000, Date.now() / 1000);
  } else if (step === "remove") fs.rmSync(file, { force: true });
  else if (step === "move" && fs.existsSync(file)) fs.renameSync(file, path.join(root, `${"abc"[place % 3]}.py`));
  else if (step === "look") window.disk.scan();
  else if (step === "crash") windows[number] = (window.disk.dispose(), openWindow());
  // Longer than a tick of the clock that stamps files.
  Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 5);
}
for (const { stream, disk } of windows) {
  disk.dispose();
  stream.close();
}
