// A Mocha reporter that sends each test's outcome as soon as it is known.
const { appendFileSync } = require("node:fs");

function send(test, status, message = "") {
  const line = JSON.stringify({ name: test.titlePath().join(" > "), status, message: String(message).slice(0, 600) });
  appendFileSync(`${__dirname}/stream`, `\x1emocha\x1f${line}`);
}

module.exports = function (runner) {
  runner.on("pass", (test) => send(test, "passed"));
  runner.on("pending", (test) => send(test, "skipped"));
  runner.on("fail", (test, error) => {
    send(test, "failed", error);
    if (test.type === "hook") console.error(`Error in ${test.title}: ${error}`);
  });
};
