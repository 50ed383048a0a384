// Run Tests: sends the files to the server's sandbox, and shows what came back.
import { $ } from "./elements.js";

// A run may wait its turn, and then take as long as its task allows.
const TIMEOUT_MS = 600_000;
// As a shell reports a command that it could not start, which says nothing about the code.
const NEVER_STARTED = 127;

// By the server's reading of the run: the badge's tone and its words.
const VERDICTS = {
  passed: ["good", "Passed"],
  failed: ["bad", "Failed"],
  no_tests: ["warn", "No tests found"],
  not_started: ["warn", "Not run"],
  interrupted: ["warn", "Stopped"],
  unknown: ["plain", "Finished"],
};

function show(tone, verdict, output) {
  Object.assign($("verdict"), { className: `badge ${tone}`, textContent: verdict });
  $("output").textContent = output;
}

export function offerTests({ api, files, recording, admission }) {
  const button = $("run");
  const task = { command: admission.test_command, task_type: "test" };
  button.onclick = async () => {
    files.save();
    button.disabled = true;
    show("plain", "Running…", `$ ${task.command}`);
    recording.emit("ide.task.started", task);
    try {
      const { exit_code, output, outcome } = await api("test-runs", { body: files.changes, timeoutMs: TIMEOUT_MS });
      recording.emit("ide.task.ended", { ...task, exit_code, output: files.withoutSecrets(output) });
      show(...VERDICTS[outcome], `$ ${task.command}\n${output}`);
    } catch (error) {
      recording.emit("ide.task.ended", { ...task, exit_code: NEVER_STARTED, output: error.message });
      show("warn", "Not run", error.message);
    }
    button.disabled = false;
  };
}
