// Shows an answer as Markdown, with buttons on its code. Nothing that a model writes becomes markup or a request.

const SHELLS = /language-(?:bash|sh|shell|zsh|console|powershell|cmd|text)\b/;
const CONFIRMATION_MS = 1500;
// A path and nothing else, apart from the marks that make it a comment, a heading or an attribute.
const FILE_LABEL = /^(?:[\s#/*`"'<!:-]|file(?:name)?[:=]|title=)*(?:\.\/)?([\p{L}\p{N}_][\p{L}\p{N}_./-]*\.[a-z]\w*)[\s*`"':/>-]*$/iu;
const MAX_LABEL_CHARS = 300;

export function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

export const button = (textContent, onclick, more) => element("button", { type: "button", textContent, onclick, ...more });

/** The second click of a double click, which may land on a button that the first one brought up. */
export const isRepeatClick = (event) => event.detail > 1;

/** The file that a block of code is labelled with: after its language, in its first line, or on the line above it. */
function fileLabel(info, pre) {
  const firstLine = pre.textContent.split("\n", 1)[0];
  const comment = /^\s*(?:#|\/[/*]|--|<!--)/.test(firstLine) ? firstLine : "";
  const labels = [info.replace(/^[\w+#-]+[\s:]+/, ""), comment, pre.previousElementSibling?.textContent ?? ""];
  return labels.map((label) => label.length <= MAX_LABEL_CHARS && label.match(FILE_LABEL)?.[1]).find(Boolean);
}

/** `insert(turn, code)` and `replace(turn, code, name)` resolve to whether they changed a file. */
export function answerView({ MarkdownIt, say, insert, replace }) {
  const markdown = new MarkdownIt({ html: false }).disable(["image", "link", "autolink", "reference"]);

  /** It takes no further press until its action has ended and its confirmation has gone. */
  function actionButton(label, title, confirmation, action) {
    const made = button(label, async (event) => {
      if (made.ariaDisabled || isRepeatClick(event)) return;
      made.ariaDisabled = "true";
      try {
        if (!(await action())) return;
        made.textContent = confirmation;
        await new Promise((resolve) => setTimeout(resolve, CONFIRMATION_MS));
      } catch {
        say("That did not work. Try again, or copy the code.");
      } finally {
        Object.assign(made, { textContent: label, ariaDisabled: null });
      }
    }, { title });
    return made;
  }

  function actions(code, turn, name) {
    const text = code.textContent;
    const copy = actionButton("Copy", "Copy this code", "Copied", () => copyText(text) || say("Select the code, and copy it with the keyboard."));
    if (SHELLS.test(code.className)) return [copy];
    return [
      copy,
      actionButton("Replace file", "See what would change, and then replace the file that this code is for", "Replaced", () => replace(turn, text, name)),
      actionButton("Apply", "Put this code in place of the selection, or at the cursor", "Applied", () => insert(turn, text)),
    ];
  }

  return (parent, turn) => {
    const tokens = markdown.parse(turn.answer, {});
    const blocks = tokens.filter(({ type }) => type === "fence" || type === "code_block");
    parent.innerHTML = markdown.renderer.render(tokens, markdown.options, {});
    parent.querySelectorAll("pre").forEach((pre, index) => {
      const code = pre.firstElementChild;
      const name = fileLabel(blocks[index].info, pre);
      const caption = element("span", { textContent: name ?? code.className.replace("language-", "") });
      const figure = element("figure", {}, element("figcaption", {}, caption, ...(turn.streaming ? [] : actions(code, turn, name))));
      pre.replaceWith(figure);
      figure.append(pre);
    });
  };
}

/** Gives whether it worked. `navigator.clipboard` is missing on plain HTTP. */
function copyText(text) {
  const fill = (event) => {
    event.clipboardData.setData("text/plain", text);
    event.preventDefault();
  };
  document.addEventListener("copy", fill, { once: true });
  return document.execCommand("copy");
}
