// Takes secrets out of commands and their output.
const fs = require("node:fs");
const path = require("node:path");
const { orElse } = require("./workspace");

const MASK = "[secret]";

// A shorter value, such as "true" or a port, would blank ordinary words.
const SHORTEST_SECRET = 6;

const SECRET_WORD = "(?:secret|passw(?:or)?d|pwd(?<=_pwd)|credential|(?:api|access|private|auth)[_-]?(?:key|token)|[_-](?:key|token)|token(?==))";

// In each, the first group stays.
const SHAPES = [
  /()-----BEGIN [A-Z ]*PRIVATE KEY-----[^]*?(?:-----END [A-Z ]*-----|$)/g,
  /()\b(?:sk|pk|rk)[-_][\w-]{16,}/g,
  /()\b(?:gh[pousr]_|github_pat_|glpat-|xox[a-z]-|hf_|npm_|pypi-|AIza|AKIA|ASIA)[\w-]{16,}/g,
  /()\beyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]*/g,
  /(:\/\/[^\s/:@]*:)[^\s/]+(?=@)/g,
  /(\bBearer\s+|\bAuthorization["']?:\s*["']?\w+\s+)[\w.~+/=-]{8,}/gi,
  /(--(?:password|token|api-key|secret)[= ]|\bcurl\b.{0,200} (?:-u|--user) [^\s:]+:)\S+/gi,
  new RegExp(`(${SECRET_WORD}s?["']?(?:=|:\\s|\\s=\\s))(?:"[^"\\n]*"|'[^'\\n]*'|[^\\s=]\\S*)`, "gi"),
];

function redact(text, known) {
  const values = known.filter((value) => value.length >= SHORTEST_SECRET).sort((a, b) => b.length - a.length);
  for (const value of values) text = text.replaceAll(value, MASK);
  return SHAPES.reduce((masked, shape) => masked.replace(shape, `$1${MASK}`), text);
}

/** Every value in the workspace's .env files, and those of environment variables that are named like secrets. */
function knownSecrets(root, environment) {
  const named = new RegExp(`${SECRET_WORD}s?$`, "i");
  const inherited = Object.keys(environment).flatMap((name) => (named.test(name) ? [environment[name]] : []));
  const assigned = orElse([], () => fs.readdirSync(root))
    .filter((name) => /^\.env|\.env$/i.test(name))
    .map((name) => orElse("", () => fs.readFileSync(path.join(root, name), "utf8")))
    .flatMap((text) => [...text.matchAll(/^[^#=\n]+=[ \t]*(?:"([^"]*)"|'([^']*)'|(\S+))/gm)])
    .map(([, double, single, bare]) => double ?? single ?? bare);
  return [...inherited, ...assigned];
}

module.exports = { redact, knownSecrets };
