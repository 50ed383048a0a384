// Loaded before every Node.js program of a test run. It adds a reporter to the arguments of Jest, Vitest and Mocha.
const { realpathSync, existsSync } = require("node:fs");

const report = (runner) => `${__dirname}/out/${runner}/${process.pid}.json`;
const jest = ["--json", `--outputFile=${report("jest")}`];
const RUNNERS = [
  [/\/jest(-cli)?\/bin\/jest\.js$/, jest],
  [/\/react-scripts\/scripts\/test\.js$/, [...jest, "--watchAll=false"]],
  [/\/vitest\/vitest\.mjs$/, ["--reporter=default", "--reporter=json", `--outputFile.json=${report("vitest")}`]],
  [/\/mocha\/bin\/_?mocha(\.js)?$/, ["--no-bail", `--reporter=${__dirname}/mocha_reporter.cjs`]],
];

const script = existsSync(process.argv[1] ?? "") ? realpathSync(process.argv[1]) : "";
for (const [path, added] of RUNNERS) {
  if (path.test(script)) {
    const end = process.argv.indexOf("--");
    process.argv.splice(end < 0 ? process.argv.length : end, 0, ...added);
  }
}
