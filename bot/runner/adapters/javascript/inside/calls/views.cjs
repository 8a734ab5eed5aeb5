// What a caller can see of a value, without its private properties.
"use strict";

const { readFileSync } = require("node:fs");
const { fileURLToPath } = require("node:url");
const guard = require("./guard.cjs");
const { container, contents, spelled, tagOf } = require("./recipes.cjs");

const MAX_DEPTH = 6;
const MAX_PARTS = 3000;
const MAX_YIELDED = 60;
const MAX_CHARACTERS = 20000;
const UNSEEN = ["unseen", "", []];
/** By file, the code that runs, which for a compiled file is not what the disk holds. */
const sources = new Map();

function view(whole, mayConsume) {
  const inside = [];
  let room = MAX_PARTS;

  function compound(value) {
    const [kind, parts] = contents(value);
    if (kind) return parts.length > room ? UNSEEN : container(kind, parts, part);
    if (typeof value.next === "function") {
      if (!value[Symbol.iterator]) return UNSEEN;
      const items = [];
      for (let next; mayConsume && items.length < MAX_YIELDED && !(next = value.next()).done; ) items.push(next.value);
      return container("iterator", items, part);
    }
    if (tagOf(value) === "Error") return ["shown", value.name, []];
    if (tagOf(value) !== "Object") return /^URL|Array$/.test(tagOf(value)) ? ["shown", String(value), []] : UNSEEN;
    const names = [...Object.keys(value), ...members(value, (member) => member.get)];
    const seen = names.filter((name) => !name.startsWith("_") && name !== "constructor");
    return ["state", value.constructor?.name ?? "", seen.map((name) => ["named", name, [attempt(() => part(value[name]))]])];
  }

  function part(value) {
    room -= 1;
    const plain = spelled(value);
    if (plain !== undefined) return typeof plain === "string" ? plain.slice(0, MAX_CHARACTERS) : plain;
    if (typeof value === "symbol") return ["shown", String(value), []];
    if (typeof value === "function") return mayConsume ? UNSEEN : ["name", "a function", []];
    if (inside.includes(value)) return ["cycle", "", []];
    if (room < 0 || inside.length > MAX_DEPTH) return UNSEEN;
    inside.push(value);
    try {
      return compound(value);
    } finally {
      inside.pop();
    }
  }

  return part(whole);
}

/** The names in its classes whose descriptors pass a test. */
function members(thing, isWanted) {
  const names = new Set();
  for (let kind = Object.getPrototypeOf(thing); kind && Object.getPrototypeOf(kind); kind = Object.getPrototypeOf(kind)) {
    for (const [name, member] of Object.entries(Object.getOwnPropertyDescriptors(kind))) {
      if (isWanted(member) && !name.startsWith("_") && name !== "constructor") names.add(name);
    }
  }
  return [...names].sort();
}

/** One part that cannot be had leaves the others to be compared. */
function attempt(action) {
  const { wasTripped } = guard.state;
  let seen;
  guard.state.wasTripped = false;
  try {
    seen = action();
  } catch (error) {
    seen = viewError(error);
  }
  if (guard.state.wasTripped) seen = UNSEEN;
  guard.state.wasTripped = wasTripped;
  return seen;
}

/** With whether the project threw it on purpose. */
function viewError(error) {
  if (error?.code === "ERR_ACCESS_DENIED") guard.state.wasTripped = true;
  if (tagOf(error) !== "Error") return ["error", typeof error, [true]];
  const [, place, line] = /^\s+at (?:.*\()?(.*?)(?:\?\d+)?:(\d+):\d+\)?$/m.exec(error.stack) ?? [];
  const file = place?.startsWith("file:") ? fileURLToPath(place) : place;
  const isOwn = file?.startsWith("/") && !file.includes("/node_modules/") && !file.startsWith(__dirname);
  if (isOwn && !sources.has(file)) sources.set(file, readFileSync(file, "utf8"));
  const isMeant = isOwn && /\bnew\s+[\w.]*(Error|Exception)\b|\bthrow\b/.test(sources.get(file).split("\n")[line - 1]);
  const isBuiltIn = error.constructor.name in globalThis;
  return ["error", isBuiltIn ? error.name : error.constructor.name, [Boolean(isMeant) || !isBuiltIn]];
}

module.exports = { UNSEEN, attempt, members, sources, view, viewError };
