// Points Claude Code, Codex and Aider at the gateway. Their settings live in the session's folder, and go with it.
const fs = require("node:fs");
const path = require("node:path");

// A shell would read a backslash as an escape, and Windows takes either slash.
const homeOf = (session, agent) => path.join(session.folder, "agents", agent).replaceAll(path.sep, "/");
const anthropicUrl = (session) => session.gatewayUrl.replace(/\/v1$/, "");

function terminalVariables(session) {
  return {
    OPENAI_BASE_URL: session.gatewayUrl,
    OPENAI_API_KEY: session.token,
    ANTHROPIC_BASE_URL: anthropicUrl(session),
    ANTHROPIC_AUTH_TOKEN: session.token,
    // The person's own key is for their own account, and not for this server.
    ANTHROPIC_API_KEY: "",
    CLAUDE_CONFIG_DIR: homeOf(session, "claude"),
    CODEX_HOME: homeOf(session, "codex"),
    AIDER_ENV_FILE: `${homeOf(session, "aider")}/settings.env`,
  };
}

/** `change` gets the file's text, or "". What an agent has saved there itself is kept. */
function edit(folder, name, change) {
  const file = path.join(folder, name);
  fs.mkdirSync(folder, { recursive: true, mode: 0o700 });
  const before = fs.existsSync(file) ? fs.readFileSync(file, "utf8") : "";
  const after = change(before);
  if (after !== before) fs.writeFileSync(file, after, { mode: 0o600 });
}

function setUpClaudeCode(session, model) {
  const home = homeOf(session, "claude");
  const kinds = ["MODEL", "DEFAULT_OPUS_MODEL", "DEFAULT_SONNET_MODEL", "DEFAULT_HAIKU_MODEL"];
  const env = {
    ANTHROPIC_BASE_URL: anthropicUrl(session),
    ANTHROPIC_AUTH_TOKEN: session.token,
    CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: "1",
    CLAUDE_CODE_DISABLE_OFFICIAL_MARKETPLACE_AUTOINSTALL: "1",
    CLAUDE_CODE_USE_BEDROCK: "0",
    CLAUDE_CODE_USE_VERTEX: "0",
    CLAUDE_CODE_USE_FOUNDRY: "0",
    // Suggested prompts cost the budget a request each turn, and one that is taken would pass for the person's words.
    CLAUDE_CODE_ENABLE_PROMPT_SUGGESTION: "false",
    ...Object.fromEntries(model ? kinds.map((kind) => [`ANTHROPIC_${kind}`, model]) : []),
  };
  edit(home, "settings.json", (text) => {
    const settings = JSON.parse(text || "{}");
    return JSON.stringify({ ...settings, env: { ...settings.env, ...env } }, null, 2);
  });
  // Its first-run tour asks for an account.
  edit(home, ".claude.json", (text) => text || JSON.stringify({ hasCompletedOnboarding: true }));
}

function setUpCodex(session, model) {
  const settings = `model_provider = "workprint"
check_for_update_on_startup = false

[model_providers.workprint]
name = "Workprint"
base_url = ${JSON.stringify(session.gatewayUrl)}
experimental_bearer_token = ${JSON.stringify(session.token)}
wire_api = "responses"

[analytics]
enabled = false

[tui]
show_tooltips = false

[features]
# The daemon is a second copy of Codex, of 400 MB, which would go on running after the session.
daemon_auto_start = false
apps = false
plugins = false
`;
  edit(homeOf(session, "codex"), "config.toml", (text) => {
    const kept = (text || settings).replace(/^(base_url = ).*$/m, `$1${JSON.stringify(session.gatewayUrl)}`)
      .replace(/^(experimental_bearer_token = ).*$/m, `$1${JSON.stringify(session.token)}`);
    return model && !/^model =/m.test(kept) ? `model = ${JSON.stringify(model)}\n${kept}` : kept;
  });
}

/** Aider reads this file last, so it overrides the person's own keys without changing them. */
function setUpAider(session, model) {
  const name = model && `${model.api}/${model.id}`;
  const variables = {
    AIDER_OPENAI_API_BASE: session.gatewayUrl,
    AIDER_OPENAI_API_KEY: session.token,
    OPENAI_BASE_URL: session.gatewayUrl,
    ANTHROPIC_API_BASE: anthropicUrl(session),
    AIDER_ANTHROPIC_API_KEY: session.token,
    ...(name && { AIDER_MODEL: name, AIDER_WEAK_MODEL: name, AIDER_EDITOR_MODEL: name }),
    AIDER_ANALYTICS: "false",
    AIDER_CHECK_UPDATE: "false",
    AIDER_SHOW_RELEASE_NOTES: "false",
    AIDER_SHOW_MODEL_WARNINGS: "false",
    // Lines that Aider adds to .gitignore would show as code of unknown origin. Its own files are never recorded.
    AIDER_GITIGNORE: "false",
  };
  const lines = Object.entries(variables).map(([key, value]) => `${key}=${JSON.stringify(value)}\n`);
  edit(homeOf(session, "aider"), "settings.env", () => lines.join(""));
}

/** `offer` is the gateway's answer to GET /ai/v1/offer, once there is one. */
function writeSettings(session, { models = [], agent_models = {} } = {}) {
  setUpClaudeCode(session, agent_models.anthropic);
  setUpCodex(session, agent_models.openai);
  setUpAider(session, models[0]);
}

module.exports = { terminalVariables, writeSettings };
