// Loaded into every Node.js process of a run: it answers probes and makes wrong results.
"use strict";

const { emit, order } = require("./events.cjs");
const { unlike } = require("./values.cjs");

const JEST_STATE = Symbol.for("$$jest-matchers-object");
const reached = new Set();
let hasWronged = false;

if (order.altered) require("./untyped.cjs");
if (process.env.NODE_TEST_CONTEXT && !process.env.TDDBOT_FILE) require("./node-child.cjs");
const ownFile = process.env.TDDBOT_FILE;

// On `process`, since it is all that jest and vitest hand on to the contexts in which tests run.
process.__tddbot_reached__ = (probe, context) => {
  const file = context.__vitest_worker__?.filepath ?? context[JEST_STATE]?.state.testPath ?? ownFile ?? null;
  const key = `${probe} ${file}`;
  if (reached.has(key)) return;
  reached.add(key);
  emit("reached", { probe, file });
};

process.__tddbot_started__ = (file, titles) => emit("started", { file, titles });

process.__tddbot_wrong__ = function wrong(value) {
  if (require("node:util").types.isPromise(value)) return value.then(wrong);
  const other = unlike(value);
  if (!hasWronged && !Object.is(other, value)) {
    hasWronged = true;
    emit("wronged");
  }
  return other;
};

if (order.disguised) require("./disguise.cjs");
