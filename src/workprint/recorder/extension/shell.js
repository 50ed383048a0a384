// Decides whether a command line's output may be recorded, which has to happen before it leaves this machine.
// What the line meant is read on the server, by languages/shell.py. Both go by languages/programs.json.
const { entryExclusion } = require("./vendor/privacy");
const { programs } = require("./vendor/programs");

const MAX_WORDS = 40;
const MAX_WORD_CHARS = 200;
const MAX_NESTING = 3;
const TASK_TYPES = { test: "test", interpreter: "run", run: "run", build: "build", lint: "build" };

const firstWords = (patterns) => new RegExp(`^(?:${patterns.join("|")}) `);
const KINDS = Object.entries(programs.kinds).map(([kind, patterns]) => [kind, firstWords(patterns)]);
const [WRAPPER, SHELL, FILTER] = [programs.wrappers, programs.shells, programs.filters].map(firstWords);
const ALIASES = Object.entries(programs.aliases).map(([name, pattern]) => [name, new RegExp(`^(?:${pattern})$`)]);

const QUOTED = /'([^']*)'|"((?:[^"\\]|\\.)*)"|\\( )/gs;
const WORD = String.raw`(?:'[^']*'|"(?:[^"\\]|\\.)*"|\$\(pwd\)|\\ |[^\s;&|()<>])+`;
// A comment, a redirection with its target, an operator, or a word.
const TOKEN = new RegExp(String.raw`#.*|((?:[\d*]?[<>]+&?|&>+) *${WORD})|(&&|\|[|&]?|[;&()\n])|(${WORD})`, "g");
const HEREDOC = /(<<-? *["']?(\w+)["']?.*\n)[^]*?^\t*\2$/gm;
const SUBSTITUTION = /\$\((?!pwd\))|<\(|`/;

/** What the patterns see. Every word is followed by one space, and holds none. */
function matchedText(words) {
  const [first, ...rest] = words.slice(0, MAX_WORDS).map((word) => word.toLowerCase().replaceAll("\\", "/").replace(/\s/g, "_") || "_");
  const name = /^(?:\$env:)?\w+=/.test(first) ? first : first.split("/").at(-1).replace(/\.(?:exe|cmd|bat)$|(?<=\w)@[\w.^~-]+$/, "");
  const program = ALIASES.find(([, alias]) => alias.test(name))?.[0] ?? name;
  return [program, ...rest].map((word) => `${word.slice(0, MAX_WORD_CHARS)} `).join("");
}

const wordsAfter = (words, match) => words.slice(match[0].split(" ").length - 1);

/** Gives one simple command its kind. One that starts another shell gives that shell's commands. */
function identify({ words, piped, redirections }, nesting) {
  const text = matchedText(words);
  const [wrapper, shell] = [text.match(WRAPPER), text.match(SHELL)];
  if (wrapper && wrapper[0] !== text) return identify({ words: wordsAfter(words, wrapper), piped, redirections }, nesting);
  if (shell && shell[0] !== text) return commandsOf(wordsAfter(words, shell).join(" "), nesting - 1);
  const isFilter = FILTER.test(text);
  const writesFile = isFilter && ["<<", ">"].every((sign) => redirections.some((each) => each.startsWith(sign)));
  const fallback = /^(?:\.\.?|target|build|bin|out)[\\/]/.test(words[0]) ? "run" : "unknown";
  const kind = writesFile ? "quiet" : (KINDS.find(([, pattern]) => pattern.test(text))?.[0] ?? fallback);
  return [{ kind, isFilter, piped, words }];
}

function commandsOf(line, nesting) {
  const unread = { kind: "unknown", words: [] };
  if (!nesting) return [unread];
  const asBash = (text, [pattern, replacement]) => text.replace(new RegExp(pattern, "g"), replacement);
  const outline = (line.includes("<<") ? line.replace(HEREDOC, "$1") : programs.rewrites.reduce(asBash, line)).replaceAll("\\\n", " ");
  const found = [{ words: [], redirections: [] }];
  for (const [, redirection, operator, word] of outline.matchAll(TOKEN)) {
    const command = found.at(-1);
    if (word) command.words.push(word.replace(QUOTED, (_, single, double, space) => single ?? double ?? space));
    if (redirection) command.redirections.push(redirection);
    if (operator) {
      // After a closing bracket, the operator belongs to the last command inside it.
      const last = found.findLast(({ words }) => words.length);
      if (last && operator !== "(") last.piped = operator === "|" || operator === "|&";
      found.push({ words: [], redirections: [] });
    }
  }
  const commands = found.filter(({ words }) => words.length).flatMap((command) => identify(command, nesting));
  return SUBSTITUTION.test(outline) ? [...commands, unread] : commands;
}

function taskTypeOf(line) {
  const types = commandsOf(line, MAX_NESTING).map(({ kind }) => TASK_TYPES[kind]);
  return ["test", "run", "build"].find((type) => types.includes(type)) ?? "other";
}

/** Whether all of the line's output is from runs, tests and builds. That of cat, env or ssh is private. */
function keepsOutput(line) {
  let isWork = false;
  for (const { kind, isFilter, piped, words } of commandsOf(line, MAX_NESTING)) {
    isWork = kind in TASK_TYPES || (isWork && isFilter);
    if (words.some(namesSecretFile) || !(piped || isWork || kind === "quiet")) return false;
    isWork &&= piped;
  }
  return taskTypeOf(line) !== "other";
}

function namesSecretFile(word) {
  const names = word.replace(/\b(?:process|meta|self|this)\.env\b|\.key\b/g, "").replaceAll("\\", "/").match(/[\w.-]+\/?/g) ?? [];
  return names.some((name) => entryExclusion([], name) === "secret");
}

module.exports = { keepsOutput, taskTypeOf };
