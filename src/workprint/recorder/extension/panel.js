// "Open AI Assist": shows ai_panel/chat.js in a webview, and gives it the network, the files and storage.
const fs = require("node:fs");
const path = require("node:path");
const vscode = require("vscode");
const { callGateway } = require("./gateway");
const { PanelFiles } = require("./panel-files");
const { orElse } = require("./workspace");

const VIEW = "workprint.assist";
const OPEN = "workprint.openAssist";
// Each keystroke moves the cursor, so the panel is refreshed only after a pause.
const REFRESH_MS = 200;

exports.activate = (context, session) => {
  const files = vscode.Uri.joinPath(context.extensionUri, "assist");
  const item = vscode.window.createStatusBarItem(VIEW, vscode.StatusBarAlignment.Left, 1e6 - 1);
  Object.assign(item, { name: "AI Assist", text: "$(sparkle) AI Assist", tooltip: "Open AI Assist", command: OPEN });
  if (session.manifest.allowed_ai_providers.length) item.show();

  const provider = {
    resolveWebviewView(view) {
      const { webview } = view;
      webview.options = { enableScripts: true, enableForms: true, localResourceRoots: [files] };
      const parts = serve(webview, session);
      view.onDidDispose(() => parts.dispose());
      webview.html = fs.readFileSync(path.join(files.fsPath, "webview.html"), "utf8")
        .replaceAll("{files}", webview.asWebviewUri(files))
        .replaceAll("{source}", webview.cspSource);
    },
  };
  context.subscriptions.push(
    item,
    vscode.window.registerWebviewViewProvider(VIEW, provider, { webviewOptions: { retainContextWhenHidden: true } }),
    vscode.commands.registerCommand(OPEN, () => vscode.commands.executeCommand(`${VIEW}.focus`)),
  );
};

/** Answers the calls of assist/webview.js. */
function serve(webview, session) {
  const requests = new Map();
  const files = new PanelFiles(session);
  // Not in the webview's own state: code-server keeps that in the browser, under an address that changes on resuming.
  const chatFile = path.join(session.folder, "editor", "chat.json");
  const services = {
    context: () => files.context(),
    files: () => files.list(),
    read: (_, name) => files.read(name),
    insert: (_, code, responseId) => files.insert(code, responseId),
    replace: (_, name, code, responseId) => files.replace(name, code, responseId),
    show: (_, name) => files.show(name),
    load: () => orElse(null, () => JSON.parse(fs.readFileSync(chatFile, "utf8"))),
    save(_, state) {
      const temporary = `${chatFile}.${process.pid}`;
      fs.writeFileSync(temporary, JSON.stringify(state));
      fs.renameSync(temporary, chatFile);
    },
    record: (_, type, payload) => session.emit(type, payload),
    abort: (_, request) => requests.get(request)?.abort(),
    async fetch(id, route, init) {
      const { signal } = requests.set(id, new AbortController()).get(id);
      try {
        const answer = await callGateway(session, route, { ...init, signal });
        webview.postMessage({ id, head: { status: answer.status, headers: [...answer.headers] } });
        for await (const text of answer.body.pipeThrough(new TextDecoderStream())) webview.postMessage({ id, text });
      } finally {
        requests.delete(id);
      }
    },
  };
  let timer;
  const refreshSoon = () => {
    clearTimeout(timer);
    timer = setTimeout(() => webview.postMessage({ refresh: true }), REFRESH_MS);
  };
  return vscode.Disposable.from(
    webview.onDidReceiveMessage(async ({ id, service, values }) => {
      try {
        webview.postMessage({ id, done: true, value: await services[service](id, ...values) });
      } catch (error) {
        webview.postMessage({ id, failure: error.message });
      }
    }),
    vscode.window.onDidChangeActiveTextEditor(refreshSoon),
    vscode.window.onDidChangeTextEditorSelection(refreshSoon),
    {
      dispose() {
        clearTimeout(timer);
        requests.forEach((request) => request.abort());
      },
    },
  );
}
