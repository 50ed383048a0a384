export { structuredPatch } from "diff";
export { default as MarkdownIt } from "markdown-it";
