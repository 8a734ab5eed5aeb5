// A reporter for jest.
"use strict";

const { described, emit } = require("./events.cjs");

const STATUSES = { passed: "passed", failed: "failed", pending: "skipped", todo: "skipped", skipped: "skipped" };

function failure(test, file) {
  const [stack = ""] = test.failureMessages;
  const [{ matcherResult, code } = {}] = test.failureDetails ?? [];
  const said = stack.split(/\n\s+at /)[0];
  const isAssertion = matcherResult || code === "ERR_ASSERTION";
  const message = isAssertion ? `AssertionError: ${said.replace(/^\w*Error: /, "")}` : said;
  return { ...described(message, file), line: described(stack, file).line };
}

module.exports = class Reporter {
  constructor() {
    // Jest has read its arguments, and tests that run in this process must not see the added ones.
    process.argv.length = 2;
  }

  onTestFileStart({ path }) {
    emit("began", { file: path });
  }

  onTestCaseStart({ path }, { ancestorTitles, title }) {
    emit("started", { file: path, titles: [...ancestorTitles, title] });
  }

  onTestFileResult({ path: file }, { testResults, testExecError, failureMessage }) {
    for (const test of testResults) {
      const status = test.failing && test.status === "passed" ? "skipped" : STATUSES[test.status];
      emit("result", {
        file,
        titles: [...test.ancestorTitles, test.title],
        declared: test.location?.line,
        status: status ?? "listed",
        flaky: test.invocations > 1,
        ...(status === "failed" ? failure(test, file) : {}),
      });
    }
    if (testExecError) {
      const said = (failureMessage ?? testExecError.message).replace(/^.*Test suite failed to run\S*\s*/, "");
      emit("unloadable", { file, ...described(said, file) });
    }
    emit("ended", { file });
  }

  onRunComplete(_contexts, { wasInterrupted, runExecError }) {
    if (!wasInterrupted && !runExecError) emit("finished");
  }
};
