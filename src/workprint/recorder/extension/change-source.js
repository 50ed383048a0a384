// Works out how an edit was made (typed, pasted, by AI and so on) from the details that VS Code gives.

// A key that deletes, indents or breaks a line inserts at most this many characters, all on one line.
const MAX_KEYSTROKE_CHARS = 64;

// The commands behind the keys that delete, indent and break lines.
const KEY_COMMAND = /^(keyboard|delete\w*|tab|outdent|lineBreakInsert|editor\.action\.(insertLine\w+|deleteLines))$/;

const UNSEEN_AI = /^(inlineCompletion|inlineChat\.|Chat\.applyEdits)/;

const COMMAND_IDS = { rename: "editor.action.rename", codeAction: "editor.action.codeAction" };

function couldBeTyped(changes, longest) {
  return changes.every(({ text }) => text.trim().length <= longest && !text.trim().includes("\n"));
}

function fromCursor({ kind, detailedSource }, changes) {
  if (kind === "paste") return { change_source: "paste" };
  // Dictation and input methods commit a sentence at once. Analysis knows how long one can be.
  if (kind === "type" || kind.startsWith("composition")) return { change_source: "typing" };
  const byKey = kind === "cut" || KEY_COMMAND.test(detailedSource ?? "");
  return { change_source: byKey && couldBeTyped(changes, MAX_KEYSTROKE_CHARS) ? "typing" : "command" };
}

/**
 * The payload keys that describe an edit's source. `isAssistant` is asked about an extension's id.
 * `detailedReason` is a proposed API: without it, only what could be one key is called typing.
 */
function sourceOf({ reason, detailedReason, contentChanges }, isAssistant) {
  if (reason) return { change_source: reason === 1 ? "undo" : "redo" };
  if (!detailedReason) return { change_source: couldBeTyped(contentChanges, 2) ? "typing" : "command" };
  const { source, metadata } = detailedReason;
  const provider = metadata.$extensionId;
  if (source === "cursor") return fromCursor(metadata, contentChanges);
  // An ai_accept without a response_id means that the text came from an assistant whose answer is not recorded.
  if (UNSEEN_AI.test(source) || (provider && isAssistant(provider))) return { change_source: "ai_accept", provider };
  if (source === "reloadFromDisk") return { change_source: "disk" };
  if (source === "eolChange" || metadata.name === "formatEditsCommand") return { change_source: "format" };
  if (["suggest", "snippet", "rename", "codeAction"].includes(source)) return { change_source: "completion" };
  return { change_source: "command" };
}

/** The editor command that made an edit, where the editor names one. */
function commandOf({ detailedReason }) {
  const { source, name, detailedSource } = detailedReason?.metadata ?? {};
  if (name === "formatEditsCommand") return "editor.action.formatDocument";
  return COMMAND_IDS[source] ?? (detailedSource?.startsWith("editor.") ? detailedSource : undefined);
}

module.exports = { sourceOf, commandOf };
