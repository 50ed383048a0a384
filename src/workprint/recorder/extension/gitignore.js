// Reads the patterns of gitignore(5).

const TOKEN = /\\(.)|(?<=^|\/)\*\*(\/|$)|\*+|\?|\[([!^]?)(\]?[^\]]*)\]|./gs;

const literal = (text) => text.replace(/[^\w/]/g, "\\$&");

function translate(token, escaped, afterStars, negated, members) {
  if (escaped !== undefined) return literal(escaped);
  if (afterStars !== undefined) return afterStars ? "(?:.*/)?" : ".+";
  if (members !== undefined) return `(?!/)[${negated ? "^" : ""}${members.replace(/^\]/, "\\]")}]`;
  if (token.startsWith("*")) return "[^/]*";
  return token === "?" ? "[^/]" : literal(token);
}

function rulesOf(line) {
  const [, negated, pattern, folderOnly] = line.replace(/(?<!\\) +$/, "").match(/^(!?)(.*?)(\/?)$/s);
  if (!pattern || line.startsWith("#")) return [];
  const start = pattern.includes("/") ? "^" : "(?:^|/)";
  try {
    const matcher = new RegExp(`${start}${pattern.replace(/^\//, "").replace(TOKEN, translate)}$`);
    return [{ matcher, folderOnly, ignores: !negated }];
  } catch {
    // To git, too, a malformed pattern matches nothing.
    return [];
  }
}

/** Gives a function that says of one entry: true (ignored), false (taken back in) or undefined (not mentioned). */
function parseGitignore(text) {
  const rules = text.split(/\r?\n/).flatMap(rulesOf);
  return (path, isFolder) => rules.findLast((rule) => (isFolder || !rule.folderOnly) && rule.matcher.test(path))?.ignores;
}

module.exports = { parseGitignore };
