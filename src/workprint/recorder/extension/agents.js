// Sets up this window's terminals for coding agents.
const { terminalVariables, writeSettings } = require("./agent-setup");
const { callGateway } = require("./gateway");

const RETRY_MS = 30_000;

exports.activate = (context, session) => {
  const environment = context.environmentVariableCollection;
  environment.persistent = false;
  environment.description = "Claude Code, Codex and Aider use this session's AI, and are recorded.";
  for (const [name, value] of Object.entries(terminalVariables(session))) {
    // Again after the shell's start-up files, which may set the person's own keys.
    environment.replace(name, value, { applyAtProcessCreation: true, applyAtShellIntegration: true });
  }

  let retry;
  async function setUp() {
    let offer;
    try {
      writeSettings(session);
      offer = await (await callGateway(session, "offer", {})).json();
      writeSettings(session, offer);
    } catch {
      // The server is away, or the disk is full. Recording must go on.
    }
    if (!offer?.models?.length) retry = setTimeout(setUp, RETRY_MS);
  }
  context.subscriptions.push({ dispose: () => clearTimeout(retry) });
  setUp();
};
