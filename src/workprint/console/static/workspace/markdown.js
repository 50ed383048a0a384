// Renders the task's Markdown safely.
import { MarkdownIt } from "/static/vendor/workspace.js";

// HTML in the text stays text. Images would be fetched from other hosts.
const markdown = new MarkdownIt({ html: false }).disable("image");

export function showMarkdown(parent, text) {
  parent.innerHTML = markdown.render(text);
  for (const link of parent.querySelectorAll("a")) Object.assign(link, { target: "_blank", rel: "noreferrer" });
}
