// The File menu and its dialogs: new, rename, delete and restore.
import { diffView } from "/static/assist/diff.js";
import { say } from "/static/js/say.js";
import { structuredPatch } from "/static/vendor/workspace.js";
import { $ } from "./elements.js";
import { EXCLUSIONS } from "./paths.js";

export function offerFileMenu(files) {
  const actions = {
    "new-file": () => askName(files, "Name of the new file", "", (path) => files.create(path)),
    "rename-file": () => askName(files, `New name for ${files.shown}`, files.shown, (path) => files.renameShown(path)),
    "delete-file": () => askToDelete(files),
    "restore-file": () => askToRestore(files),
  };
  for (const [id, action] of Object.entries(actions)) {
    $(id).onclick = () => {
      const menu = $(id).closest("details");
      menu.open = false;
      menu.querySelector("summary").focus();
      action();
    };
  }
  $("restore-file").hidden = !files.starter.size;
  files.addEventListener("shown", () => {
    const exclusion = files.exclusionOf(files.shown);
    $("rename-file").disabled = Boolean(exclusion);
    $("delete-file").disabled = Boolean(exclusion) || Object.keys(files.all).length === 1;
    $("read-only").textContent = exclusion ? `${EXCLUSIONS[exclusion]} You can read it, but not change it.` : "";
  });
}

/** Focuses the editor after the dialog has closed, because closing it moves the focus. */
const editSoon = (files) => setTimeout(() => files.edit(files.shown));

function askName(files, label, value, use) {
  const form = $("naming").querySelector("form");
  const typed = () => form.path.value.trim().normalize();
  form.querySelector("label > span").textContent = label;
  form.path.value = value;
  form.path.oninput = () => ($("naming-problem").textContent = "");
  form.path.oninput();
  form.onsubmit = (event) => {
    if (typed() === value && value) return;
    const problem = files.problemWith(typed());
    $("naming-problem").textContent = problem;
    if (problem) return event.preventDefault();
    use(typed());
    editSoon(files);
  };
  $("naming").showModal();
}

function askToDelete(files) {
  const path = files.shown;
  if (!confirm(`Delete ${path}? What you wrote in it cannot be brought back.`)) return;
  files.deleteShown();
  say(`Deleted ${path}.`);
}

function askToRestore(files) {
  const current = new Map(Object.entries(files.all));
  const changed = [...files.starter.keys()].filter((path) => current.get(path) !== files.starter.get(path) && !files.exclusionOf(path));
  if (!changed.length) return say("Every starter file is as it was at the start.");
  const form = $("restoring").querySelector("form");
  const option = (path) => new Option(current.has(path) ? path : `${path} (deleted or renamed)`, path, false, path === files.shown);
  form.path.replaceChildren(...changed.sort().map(option));
  form.path.onchange = () => {
    const path = form.path.value;
    const problem = files.restoreProblem(path);
    $("restoring-change").replaceChildren(...(problem ? [problem] : diffView(structuredPatch, current.get(path) ?? "", files.starter.get(path))));
    form.restore.disabled = Boolean(problem);
  };
  form.path.onchange();
  form.onsubmit = () => {
    files.restore(form.path.value);
    say(`Restored ${form.path.value}.`);
    editSoon(files);
  };
  $("restoring").showModal();
}
