// Plays the scripts on standard input under the guard, and writes what a caller would see to descriptor 3.
"use strict";

const { readFileSync, writeSync } = require("node:fs");
const { format } = require("node:util");
const vm = require("node:vm");
const guard = require("./guard.cjs");
const { filesOf, loadAll } = require("./modules.cjs");
const { isClass, make, take } = require("./recipes.cjs");
const { UNSEEN, attempt, members, view, viewError } = require("./views.cjs");

const MAX_GAPS = 6;
const MAX_QUERIES = 12;
// Only the clock can bound a call here, so it gets far longer than an idle machine would need.
const PATIENCE = 8;
const order = JSON.parse(readFileSync(0, "utf8"));
const nextTurn = setImmediate;
const caller = new vm.Script("__tddbot_call__()");
let probes = newProbes();
let output = { printed: "", complained: "" };

class Exhausted extends Error {}

function newProbes(nudged) {
  return { nudged, marks: new Set(), sides: new Map(), gaps: {} };
}

function mark(probe, way, value) {
  probes.marks.add(`[${probe},${way}]`);
  return value;
}

// What bot/runner/calls/goals.py puts into the source. Each hands its value on.
Object.assign(globalThis, {
  __tddbot_ran__: (probe) => mark(probe, true),
  __tddbot_truth__: (probe, value) => mark(probe, Boolean(value), value),
  __tddbot_nothing__: (probe, value) => mark(probe, value === null || value === undefined, value),
  __tddbot_value__(probe, value) {
    const isNudged = probe === probes.nudged && ["number", "string"].includes(typeof value);
    return mark(probe, true, isNudged ? value + 1 : value);
  },
  __tddbot_side__(probe, value) {
    const left = probes.sides.set(probe, value).get(probe - 1);
    const unit = left instanceof Date ? 86400000 : 1;
    const gap = typeof left === "string" ? (left > value) - (left < value) : (Number(left) - Number(value)) / unit;
    const gaps = new Set(probes.gaps[probe]).add(gap);
    if (Math.abs(gap) < 1e15) probes.gaps[probe] = [...gaps].sort((a, b) => a * a - b * b).slice(0, MAX_GAPS);
    return value;
  },
});

function capture() {
  for (const [stream, names] of Object.entries({ printed: ["log", "info", "table"], complained: ["warn", "error"] })) {
    for (const name of names) console[name] = (...parts) => void (output[stream] += `${format(...parts)}\n`);
    process[stream === "printed" ? "stdout" : "stderr"].write = (text) => Boolean((output[stream] += text));
  }
  console.debug = console.trace = () => {};
  process.on("unhandledRejection", () => {}).on("uncaughtException", () => {});
}

function bounded(action) {
  globalThis.__tddbot_call__ = action;
  try {
    return caller.runInThisContext({ timeout: Math.ceil(order.seconds * PATIENCE * 1000), displayErrors: false });
  } catch (error) {
    throw error?.code === "ERR_SCRIPT_EXECUTION_TIMEOUT" ? new Exhausted() : error;
  }
}

/** A promise is awaited only for as long as it waits for nothing outside. */
async function settled(promise) {
  const pending = Symbol("pending");
  const result = await Promise.race([promise, new Promise((resolve) => nextTurn(resolve, pending))]);
  guard.state.wasTripped ||= result === pending;
  return result;
}

async function playStep(step, receiver, locate) {
  let given = [];
  let result;
  let shown;
  let isBuilt = false;
  const look = () => (shown = isBuilt ? null : view(result, true));
  output = { printed: "", complained: "" };
  try {
    bounded(() => {
      given = step[2].map((item) => make(item, locate));
      isBuilt = step[0] === "call" && isClass(locate(step[1])[1]);
      result = take(step, receiver, given, locate);
      if (!(result instanceof Promise)) look();
    });
    if (result instanceof Promise) {
      result = await settled(result);
      bounded(look);
    }
  } catch (error) {
    if (error instanceof Exhausted || /call stack size|Invalid string length/.test(error?.message)) throw new Exhausted();
    shown = viewError(error);
  }
  const seen = { result: shown, ...output, arguments: given.map((one) => attempt(() => view(one, false))) };
  return { result, seen, isBuilt };
}

function empty(result) {
  if (Array.isArray(result) && !Object.isFrozen(result)) result.length = 0;
  else if (result instanceof Map || result instanceof Set) result.clear();
  else if (result?.constructor === Object) Object.keys(result).forEach((name) => Reflect.deleteProperty(result, name));
}

/** Its properties, and what each method that takes no argument says, asked of a twin with the same history. */
function viewReceiver(receiver, steps, locate) {
  const own = view(receiver, false);
  const seen = own[0] === "state" ? own : ["state", "", [["named", "contents", [own]]]];
  const history = ["object", "", steps.filter(([kind]) => kind !== "empty")];
  for (const name of members(receiver, ({ value }) => value?.length === 0).slice(0, MAX_QUERIES)) {
    const said = attempt(() => view(make(history, locate)[name](), true));
    seen[2].push(["named", `${name}()`, [said ?? UNSEEN]]);
  }
  return seen;
}

async function play(script, locate) {
  let state = script.seed + 1;
  let receiver;
  let last;
  const steps = [];
  Math.random = () => Math.abs(Math.sin((state += 1000.5)) * 10000) % 1;
  probes = newProbes(script.nudge);
  guard.state.wasTripped = false;
  for (const step of script.steps) {
    last = step[0] === "empty" ? (empty(last.result), { seen: { result: null } }) : await playStep(step, receiver, locate);
    steps.push(last.seen);
    if (steps.length === 1 && last.isBuilt && !(receiver = last.result)) break;
  }
  const answer = { steps, marks: JSON.parse(`[${[...probes.marks]}]`), gaps: { ...probes.gaps } };
  if (guard.state.wasTripped) return { end: "refused" };
  return receiver ? { ...answer, state: bounded(() => viewReceiver(receiver, script.steps, locate)) } : answer;
}

async function main() {
  capture();
  guard.switchOn();
  for (const batch of order.batches) {
    const locate = await loadAll(order.tree, filesOf(batch), order.compiled);
    let lost = 0;
    for (const script of batch) {
      const answer = lost < order.max_lost && (await play(script, locate).catch(() => ({ end: "exhausted" })));
      lost += answer.end === "exhausted";
      const line = Buffer.from(`${JSON.stringify(answer ? { id: script.id, ...answer } : {})}\n`);
      for (let sent = 0; sent < line.length; ) sent += writeSync(3, line, sent);
    }
  }
}

const exit = process.reallyExit.bind(process);
main().finally(() => exit(0));
