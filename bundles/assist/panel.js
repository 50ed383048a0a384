export { structuredPatch } from "diff";
export { default as MarkdownIt } from "markdown-it";
export { mountChat } from "../../src/workprint/ai_panel/chat.js";
