// Takes secrets out of commands and their output, for the VS Code extension and the browser workspace.
import shapes from "./secret_shapes.json";

const MASK = "[secret]";

// A shorter value, such as "true" or a port, would blank ordinary words.
const MIN_SECRET_CHARS = 6;

// In each, the first group stays.
const SHAPES = [
  ...shapes.certain_secrets.map((shape) => new RegExp(shape, "g")),
  ...shapes.likely_secrets.map((shape) => new RegExp(shape, "gi")),
];
const SECRET_NAME = new RegExp(`${shapes.secret_word}s?$`, "i");

/** Masks the `known` values, and whatever looks like a key, token or password. */
export function redact(text, known) {
  const values = known.filter((value) => value.length >= MIN_SECRET_CHARS).sort((a, b) => b.length - a.length);
  for (const value of values) text = text.replaceAll(value, MASK);
  return SHAPES.reduce((masked, shape) => masked.replace(shape, `$1${MASK}`), text);
}

export const isSecretName = (variable) => SECRET_NAME.test(variable);

/** Every value that the .env files among `names` assign. `read(name)` gives a file's text. */
export function envFileValues(names, read) {
  return names
    .filter((name) => /^\.env|\.env$/i.test(name))
    .flatMap((name) => [...read(name).matchAll(/^[^#=\n]+=[ \t]*(?:"([^"]*)"|'([^']*)'|(\S+))/gm)])
    .map(([, double, single, bare]) => double ?? single ?? bare);
}
