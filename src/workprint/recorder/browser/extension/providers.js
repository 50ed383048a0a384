// The CSS selectors for each AI provider's chat page. If a provider redesigns it, only this file should change.
globalThis.PROVIDERS = [
  {
    name: "openai",
    hosts: ["chatgpt.com", "chat.openai.com"],
    // Accounts get one of two layouts.
    prompt: '[data-message-author-role="user"], [data-user-message-bubble]',
    answer:
      '[data-message-author-role="assistant"], ' +
      '[data-markdown-text-style="assistant-message"]:not([data-markdown-text-tone="tertiary"])',
    busy: '[data-testid="stop-button"], [data-testid="composer-stop-button"], form button[aria-label="Stop"]',
  },
  {
    name: "anthropic",
    hosts: ["claude.ai"],
    prompt: '[data-testid="user-message"]',
    answer: '.font-claude-response, [data-testid="assistant-message"]',
    busy: '[data-is-streaming="true"]',
  },
  {
    name: "google",
    hosts: ["gemini.google.com"],
    prompt: "user-query",
    answer: "model-response message-content:not(model-thoughts *)",
    busy: 'model-response [aria-busy="true"], button.stop, button[aria-label="Stop response"]',
  },
];
