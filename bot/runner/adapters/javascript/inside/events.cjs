// What the referee has ordered, and the file in which it is told what happens.
"use strict";

// Bound now, since tests replace these with mocks.
const { closeSync, openSync, readFileSync, writeSync } = require("node:fs");
const { basename, dirname, join } = require("node:path");
const { format, stripVTControlCharacters } = require("node:util");
const { stringify } = JSON;

const order = JSON.parse(readFileSync(process.env.TDDBOT_ORDER, "utf8"));
const events = join(dirname(process.env.TDDBOT_ORDER), "events");

/** One appended write, so that the lines of several processes do not mix. */
function emit(event, facts = {}) {
  try {
    const descriptor = openSync(events, "a");
    writeSync(descriptor, `${stringify([event, facts])}\n`);
    closeSync(descriptor);
  } catch {
    // The run is over, and this process has outlived it.
  }
}

/** The message of whatever was thrown, and the line of the test file on which it was. */
function described(error, file) {
  const isError = typeof error?.message === "string";
  const said = isError ? `${error.name ?? "Error"}: ${error.message}` : format("%s", error);
  const line = String(error?.stack ?? said).split(`${basename(file)}:`)[1];
  return { message: stripVTControlCharacters(said).slice(0, 2000), line: parseInt(line, 10) || null };
}

function isSelected(file) {
  return order.files === null || order.files.includes(file);
}

module.exports = { described, emit, isSelected, order };
