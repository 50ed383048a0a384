// Tells AI extensions from others. Their prompts and answers cannot be seen, only their edits.

// For those that do not file themselves under the marketplace's AI or Chat category.
const AI_NAME =
  /copilot|claude|chatgpt|openai|codeium|windsurf|tabnine|supermaven|cody-ai|continue\.continue|geminicodeassist|amazon-q|roo-cline|kilo-code|blackbox|codegpt|augment/i;

function isAssistant({ id, packageJSON }) {
  if (id === "workprint.recorder" || id.startsWith("vscode.")) return false;
  // A language's extension lists Chat for offering tools to one, and is no assistant itself.
  const categories = packageJSON.categories ?? [];
  return AI_NAME.test(id) || categories.includes("AI") || categories[0] === "Chat";
}

module.exports = { isAssistant };
