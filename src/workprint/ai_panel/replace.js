// "Replace file": works out which file a block of code is for, and shows the change before making it.
import { button, element, isRepeatClick } from "./answer.js";
import { diffView } from "./diff.js";

/** Enough to notice that a file was edited, without keeping a copy of it with each question. */
export function checksum(text) {
  let sum = 0;
  for (let at = 0; at < text.length; at++) sum = (Math.imul(sum, 31) + text.charCodeAt(at)) | 0;
  return sum;
}

const followRenames = (path, renames) => renames.reduce((now, [from, to]) => (now === from ? to : now), path);
const extensionOf = (path) => path.split(".").at(-1);

/** The file that an answer means by `name`, which may lack its folder or be new. Undefined if it is not a file's name. */
function fileNamed(name, paths) {
  if (paths.includes(name)) return name;
  const inFolders = paths.filter((path) => path.endsWith(`/${name}`));
  if (inFolders.length) return inFolders.length === 1 ? inFolders[0] : undefined;
  // A heading such as "os.path" also looks like a file's name.
  return paths.some((path) => extensionOf(path) === extensionOf(name)) ? name : undefined;
}

/** The file that the answer names for this code, else the one that the question was about, under its present name. */
export function targetOf({ about, renameCount = 0 }, name, { paths, renames }) {
  const since = renames.slice(renameCount);
  const pathsThen = paths.map((path) => followRenames(path, since.map(([from, to]) => [to, from]).reverse()));
  const namesAbout = name && about && `/${about.path}`.endsWith(`/${name}`);
  const path = (name && !namesAbout && fileNamed(name, pathsThen)) || about?.path;
  return path && followRenames(path, since);
}

/** Resolves to whether the file was replaced. `name` is the file that the answer names for this code, if any. */
export async function previewReplacement(parent, host, turn, code, name) {
  const files = await host.files();
  const target = targetOf(turn, name, files);
  const askedAbout = targetOf(turn, null, files);
  const choices = [...new Set([target ?? "", ...files.paths])].sort();
  const file = element("select", {}, ...choices.map((path) => new Option(path || "Choose a file", path, false, path === (target ?? ""))));
  const preview = element("div", { className: "preview" });
  const problem = element("p", { className: "problem", role: "status" });
  const confirm = button("Replace", replace, { className: "primary" });
  const dialog = element(
    "dialog",
    { ariaLabel: "Replace a file" },
    element("label", {}, "Put this code in", file),
    preview,
    problem,
    element("footer", {}, button("Cancel", (event) => isRepeatClick(event) || dialog.close(), { autofocus: true }), confirm),
  );
  let before;

  async function showChange() {
    const path = file.value;
    confirm.disabled = true;
    const text = path ? await host.read(path) : null;
    if (path !== file.value) return;
    if (!path) return preview.replaceChildren();
    before = text;
    const isEdited = text !== null && path === askedAbout && checksum(text) !== turn.about.checksum;
    const warnings = [
      text === null && `There is no ${path} now, so it will be created.`,
      isEdited && `${path} has changed since you asked, and this code may lack those changes.`,
      turn.problem && "The answer was cut short, so this code may be incomplete.",
    ];
    const notes = warnings.filter(Boolean).map((textContent) => element("p", { className: "problem", textContent }));
    preview.replaceChildren(...notes, ...diffView(host.structuredPatch, text ?? "", code));
    Object.assign(confirm, { disabled: false, textContent: text === null ? "Create" : "Replace" });
  }

  async function replace(event) {
    if (isRepeatClick(event)) return;
    confirm.disabled = true;
    const isUnchanged = (await host.read(file.value)) === before;
    const refusal = isUnchanged ? await host.replace(file.value, code, turn.responseId) : "The file has just changed. Check this again.";
    if (!refusal) return dialog.close("replaced");
    problem.textContent = refusal;
    await showChange();
  }

  file.onchange = () => {
    problem.textContent = "";
    showChange();
  };
  await showChange();
  parent.append(dialog);
  dialog.showModal();
  await new Promise((resolve) => (dialog.onclose = resolve));
  dialog.remove();
  if (dialog.returnValue) await host.show(file.value);
  return Boolean(dialog.returnValue);
}
