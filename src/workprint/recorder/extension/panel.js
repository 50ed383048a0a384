// "Open AI Assist": shows assist/chat.js in a webview, and does for it what a webview cannot.
const fs = require("node:fs");
const path = require("node:path");
const vscode = require("vscode");
const { callGateway } = require("./gateway");

const VIEW = "workprint.assist";
const OPEN = "workprint.openAssist";
// Moving the cursor is part of every keystroke, which the panel should not slow.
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
  const services = {
    context: () => contextOf(session),
    apply: (_, code, responseId, whole) => apply(session, code, responseId, whole),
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

/** A file that is not recorded, such as .env, is not sent either. */
function workEditor(session) {
  const editor = vscode.window.activeTextEditor;
  return editor && session.isRecorded(editor.document.uri) ? editor : null;
}

function contextOf(session) {
  const { document, selection } = workEditor(session) ?? {};
  if (!document) return null;
  return { path: vscode.workspace.asRelativePath(document.uri), text: document.getText(), selection: document.getText(selection) };
}

async function apply(session, code, responseId, whole) {
  const { document, selection, viewColumn } = workEditor(session) ?? {};
  if (!document) return "Open one of the task's files first, and put the cursor where the code should go.";
  const range = whole ? new vscode.Range(document.positionAt(0), document.lineAt(document.lineCount - 1).range.end) : selection;
  // Whole lines of code do not belong on the end of another line.
  const lead = range.isEmpty && document.getText(new vscode.Range(range.start.with({ character: 0 }), range.start)).trim() ? "\n" : "";
  const text = range.isEmpty || whole || range.end.character === 0 ? code : code.replace(/\n$/, "");
  if (!(await session.applyAiEdit(document, range, lead + text, responseId))) return "The editor did not take the change. Try again.";
  await vscode.window.showTextDocument(document, { viewColumn });
}
