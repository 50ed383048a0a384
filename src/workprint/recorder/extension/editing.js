// Connects the editor's documents, clipboard and file watcher to the record.
const vscode = require("vscode");
const { CELL_SCHEME } = require("./notebooks");

// Watchers miss changes on network drives, and when the system runs out of watches.
const SCAN_INTERVAL_MS = 5000;

exports.activate = (context, { documents, disk }) => {
  const watcher = vscode.workspace.createFileSystemWatcher("**");
  const timer = setInterval(() => disk.scanSoon(), SCAN_INTERVAL_MS);

  // A paste provider that offers no edits. VS Code calls it on each copy and paste, which is how they are seen.
  const clipboard = {
    prepareDocumentPaste(document, ranges) {
      const textOf = (range) => document.getText(range.isEmpty ? document.lineAt(range.start).rangeIncludingLineBreak : range);
      documents.copied(document, ranges.map(textOf).join("\n"));
    },
    provideDocumentPasteEdits: (document) => documents.willPaste(document),
  };

  const saveReasons = new WeakMap();
  context.subscriptions.push(
    watcher,
    watcher.onDidCreate(() => disk.scanSoon()),
    watcher.onDidChange(() => disk.scanSoon()),
    watcher.onDidDelete(() => disk.scanSoon()),
    { dispose: () => clearInterval(timer) },
    vscode.workspace.onDidOpenTextDocument((document) => documents.opened(document)),
    vscode.workspace.onDidChangeTextDocument((event) => documents.changed(event)),
    vscode.workspace.onWillSaveTextDocument(({ document, reason }) => saveReasons.set(document, reason)),
    vscode.workspace.onDidSaveTextDocument((document) => {
      documents.saved(document, saveReasons.get(document) === vscode.TextDocumentSaveReason.AfterDelay);
    }),
    vscode.workspace.onDidCloseTextDocument((document) => documents.closed(document)),
    vscode.languages.registerDocumentPasteEditProvider(["file", "untitled", CELL_SCHEME].map((scheme) => ({ scheme })), clipboard, {
      providedPasteEditKinds: [vscode.DocumentDropOrPasteEditKind.Text],
      pasteMimeTypes: ["text/plain"],
    }),
  );
  disk.scan();
  vscode.workspace.textDocuments.forEach((document) => documents.opened(document));
};
