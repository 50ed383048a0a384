// The AI panel. The gateway records each question and answer, so only what is applied is recorded here.
import { mountChat } from "/static/assist/chat.js";
import { MarkdownIt, structuredPatch } from "/static/vendor/workspace.js";
import { $ } from "./elements.js";

export function offerAssistant({ spool, files, recording, admission }, showCode) {
  const authorization = { Authorization: `Bearer ${admission.session_token}` };
  const chat = mountChat($("ai"), {
    MarkdownIt,
    structuredPatch,
    fetch: (path, init) => fetch(`/ai/v1/${path}`, { ...init, headers: { ...init?.headers, ...authorization } }),
    context: () => files.context,
    files: () => ({ paths: files.recordedPaths, renames: files.renames }),
    read: (path) => (files.recordedPaths.includes(path) ? spool.files.get(path) : null),
    insert(code, responseId) {
      showCode();
      return files.insertResponse(code, responseId);
    },
    replace: (path, code, responseId) => files.replaceWithResponse(path, code, responseId),
    show(path) {
      showCode();
      files.edit(path);
    },
    record: (type, payload) => recording.emit(type, payload),
    saved: spool.notes.get("chat"),
    save: (state) => void (recording.closed || spool.put("notes", "chat", state)),
  });
  files.addEventListener("selection", () => chat.refresh());
}
