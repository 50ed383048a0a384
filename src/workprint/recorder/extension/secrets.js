// Takes secrets out of commands and their output.
const fs = require("node:fs");
const path = require("node:path");
const { secretShapes } = require("./vendor/privacy");
const { orElse } = require("./workspace");

const MASK = "[secret]";

// A shorter value, such as "true" or a port, would blank ordinary words.
const SHORTEST_SECRET = 6;

// In each, the first group stays.
const SHAPES = [
  ...secretShapes.certain_secrets.map((shape) => new RegExp(shape, "g")),
  ...secretShapes.likely_secrets.map((shape) => new RegExp(shape, "gi")),
];

function redact(text, known) {
  const values = known.filter((value) => value.length >= SHORTEST_SECRET).sort((a, b) => b.length - a.length);
  for (const value of values) text = text.replaceAll(value, MASK);
  return SHAPES.reduce((masked, shape) => masked.replace(shape, `$1${MASK}`), text);
}

/** Every value in the workspace's .env files, and those of environment variables that are named like secrets. */
function knownSecrets(root, environment) {
  const named = new RegExp(`${secretShapes.secret_word}s?$`, "i");
  const inherited = Object.keys(environment).flatMap((name) => (named.test(name) ? [environment[name]] : []));
  const assigned = orElse([], () => fs.readdirSync(root))
    .filter((name) => /^\.env|\.env$/i.test(name))
    .map((name) => orElse("", () => fs.readFileSync(path.join(root, name), "utf8")))
    .flatMap((text) => [...text.matchAll(/^[^#=\n]+=[ \t]*(?:"([^"]*)"|'([^']*)'|(\S+))/gm)])
    .map(([, double, single, bare]) => double ?? single ?? bare);
  return [...inherited, ...assigned];
}

module.exports = { redact, knownSecrets };
