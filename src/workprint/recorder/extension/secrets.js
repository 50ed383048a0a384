// The secrets that are known on this machine, which are masked in commands and their output.
const fs = require("node:fs");
const path = require("node:path");
const { envFileValues, isSecretName, redact } = require("./vendor/privacy");
const { orElse } = require("./workspace");

/** Every value in the workspace's .env files, and those of environment variables that are named like secrets. */
function knownSecrets(root, environment) {
  const inherited = Object.keys(environment).filter(isSecretName).map((name) => environment[name]);
  const read = (name) => orElse("", () => fs.readFileSync(path.join(root, name), "utf8"));
  return [...inherited, ...envFileValues(orElse([], () => fs.readdirSync(root)), read)];
}

module.exports = { redact, knownSecrets };
