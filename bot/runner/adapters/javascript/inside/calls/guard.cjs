// Keeps calls with made-up inputs from acting on anything outside their own process. Node.js's permission
// model stands behind this for files, processes and addons, but knows nothing of sockets or signals.
"use strict";

const { syncBuiltinESMExports } = require("node:module");

const WRITING =
  /^(append|f?l?ch(mod|own)|copy|cp|createWrite|f?truncate|(sym)?link|f?l?utimes|mk|rename|rm|unlink|watch|write)/;
const TIMERS = /^set(Timeout|Interval)$/;
const state = { wasTripped: false };

function refuse() {
  state.wasTripped = true;
  throw Object.assign(new Error("refused while calls are compared"), { code: "ERR_ACCESS_DENIED" });
}

function forbid(holder, pattern) {
  for (const name of Object.getOwnPropertyNames(holder).filter((one) => pattern.test(one))) {
    if (typeof holder[name] === "function") holder[name] = refuse;
  }
}

function switchOn() {
  forbid(require("node:fs"), WRITING);
  forbid(require("node:fs/promises"), WRITING);
  forbid(require("node:child_process"), /^(spawn|exec|fork)/);
  forbid(require("node:worker_threads"), /^Worker$/);
  forbid(require("node:net").Socket.prototype, /^connect$/);
  forbid(require("node:net").Server.prototype, /^listen$/);
  forbid(require("node:dgram").Socket.prototype, /^(bind|connect|send)/);
  for (const dns of [require("node:dns"), require("node:dns/promises")]) {
    for (const holder of [dns, dns.Resolver.prototype]) forbid(holder, /^(lookup|resolve|reverse)/);
  }
  forbid(require("node:os"), /^setPriority$/);
  forbid(require("node:timers"), TIMERS);
  forbid(require("node:timers/promises"), TIMERS);
  forbid(globalThis, TIMERS);
  forbid(Atomics, /^wait/);
  forbid(process, /^(_?kill|exit|reallyExit|abort|chdir|_debugProcess|execve)$/);
  Object.defineProperty(globalThis, "fetch", { value: refuse, writable: true, configurable: true });
  // The permission model does not cover SQLite's own files.
  if (!require("node:module").isBuiltin("node:sqlite")) return syncBuiltinESMExports();
  forbid(require("node:sqlite"), /^(Database|backup)/);
  return syncBuiltinESMExports();
}

module.exports = { state, switchOn };
