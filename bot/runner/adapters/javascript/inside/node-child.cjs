// Runs in the process of one file under `node --test`, and tells what the runner's own events leave out.
"use strict";

const { AsyncResource } = require("node:async_hooks");
const { parse, resolve } = require("node:path");
const { described, emit, order } = require("./events.cjs");

const file = resolve(process.argv[1]);
process.env.TDDBOT_FILE = file;

// By name alone, since the file may have been built from the one that was asked for.
const isWanted = order.files === null || order.files.some((one) => parse(one).name === parse(file).name);
emit("collected", { file, wanted: isWanted });
if (!isWanted) process.exit(0);

process.on("uncaughtExceptionMonitor", (error) => emit("threw", { file, ...described(error, file) }));
const mayExit = process.execArgv.includes("--test-force-exit");
process.once(mayExit ? "exit" : "beforeExit", () => emit("drained", { file }));

// The runner's events are lost if a test never yields, or ends the process. Each test is an AsyncResource.
const { runInAsyncScope } = AsyncResource.prototype;
AsyncResource.prototype.runInAsyncScope = function (...given) {
  if (this.constructor.name === "Test" && this.parent) {
    let titles = [];
    for (let test = this; test.parent; test = test.parent) {
      titles = test.constructor.name === "Test" ? [test.name] : [test.name, ...titles];
    }
    emit("started", { file, titles });
  }
  return Reflect.apply(runInAsyncScope, this, given);
};
