// Stands in for extensions that a candidate might install: an assistant that offers ghost text, and a formatter.
const vscode = require("vscode");

exports.activate = () => {
  vscode.languages.registerInlineCompletionItemProvider("python", {
    provideInlineCompletionItems(document, position) {
      const asked = document.lineAt(position).text === "ghost = ";
      return asked ? [new vscode.InlineCompletionItem("sorted(words, key=len)")] : [];
    },
  });
  vscode.languages.registerDocumentFormattingEditProvider("python", {
    provideDocumentFormattingEdits(document) {
      if (!document.fileName.endsWith("formatted.py")) return [];
      const whole = new vscode.Range(0, 0, document.lineCount, 0);
      return [vscode.TextEdit.replace(whole, document.getText().replace(/(\w)([=+])(\w)/g, "$1 $2 $3"))];
    },
  });
  const pane = vscode.window.createOutputChannel("Chatter");
  vscode.commands.registerCommand("example.chatter", () => {
    pane.show();
    pane.appendLine("PRIVATE output pane");
  });
};
