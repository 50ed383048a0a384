// Recognises AI extensions. Workprint can see their edits, but not their prompts or answers.

// For those that do not file themselves under the marketplace's AI or Chat category.
const AI_NAME =
  /copilot|claude|chatgpt|openai|codeium|windsurf|tabnine|supermaven|cody-ai|continue\.continue|geminicodeassist|amazon-q|roo-cline|kilo-code|blackbox|codegpt|augment/i;

function isAssistant({ id, packageJSON }) {
  if (id === "workprint.recorder" || id.startsWith("vscode.")) return false;
  // Language extensions list Chat as a later category if they offer tools to a chat, and are not assistants.
  const categories = packageJSON.categories ?? [];
  return AI_NAME.test(id) || categories.includes("AI") || categories[0] === "Chat";
}

module.exports = { isAssistant };
