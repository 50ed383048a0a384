// A node:test reporter that sends each test's outcome as soon as it is known, and prints what test files print.
const { appendFileSync } = require("node:fs");
const { relative, resolve } = require("node:path");

module.exports = async function* (events) {
  const titles = [];
  for await (const { type, data } of events) {
    if (type === "test:start") titles.splice(data.nesting, Infinity, data.name);
    if (type === "test:stdout" || type === "test:stderr") yield data.message;
    if (type !== "test:pass" && type !== "test:fail") continue;
    // A file that reports no test is itself called a test, which passes even if the work exits as it is imported.
    const file = data.file?.replace(/^file:\/\//, "") ?? "";
    if (data.details.type === "suite" || resolve(data.name) === file) continue;
    const { error } = data.details;
    const line = JSON.stringify({
      name: [...titles.slice(0, data.nesting), data.name].join(" > "),
      group: relative(process.cwd(), file),
      status: data.skip || data.todo ? "skipped" : error ? "failed" : "passed",
      message: String(error?.cause ?? error ?? "").slice(0, 600),
    });
    appendFileSync(`${__dirname}/stream`, `\x1enode\x1f${line}`);
  }
};
