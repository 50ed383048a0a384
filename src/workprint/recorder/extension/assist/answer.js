// Shows an answer as Markdown, with buttons on its code. Nothing that a model writes becomes markup or a request.

const SHELLS = /language-(?:bash|sh|shell|zsh|console|powershell|cmd|text)\b/;
const CONFIRM_MS = 1500;

export function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

export const button = (textContent, onclick, more) => element("button", { type: "button", textContent, onclick, ...more });

export function answerView(host, say) {
  const markdown = new host.MarkdownIt({ html: false }).disable(["image", "link", "autolink", "reference"]);

  /** `action` gives a sentence if it could not be done. */
  function acting(label, title, done, action) {
    const made = button(label, async () => {
      const problem = await action();
      say(problem ?? "");
      if (problem) return;
      made.textContent = done;
      setTimeout(() => (made.textContent = label), CONFIRM_MS);
    }, { title });
    return made;
  }

  function actions(code, responseId) {
    const text = code.textContent;
    const copy = acting("Copy", "Copy this code", "Copied", () => copyText(code));
    if (SHELLS.test(code.className)) return [copy];
    return [
      copy,
      acting("Replace file", "Put this code in place of the whole open file", "Replaced", () => host.apply(text, responseId, true)),
      acting("Apply", "Put this code in place of the selection, or at the cursor", "Applied", () => host.apply(text, responseId, false)),
    ];
  }

  return (parent, { answer, responseId }, isWhole) => {
    parent.innerHTML = markdown.render(answer);
    for (const pre of parent.querySelectorAll("pre")) {
      const code = pre.firstElementChild;
      const language = element("span", { textContent: code.className.replace("language-", "") });
      const figure = element("figure", {}, element("figcaption", {}, language, ...(isWhole ? actions(code, responseId) : [])));
      pre.replaceWith(figure);
      figure.append(pre);
    }
  };
}

/** `navigator.clipboard` is missing on plain HTTP. */
function copyText(code) {
  const fill = (event) => {
    event.clipboardData.setData("text/plain", code.textContent);
    event.preventDefault();
  };
  document.addEventListener("copy", fill, { once: true });
  return document.execCommand("copy") ? undefined : "Select the code, and copy it with the keyboard.";
}
