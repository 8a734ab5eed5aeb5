// Arguments, written down so that either side's source can make them anew. See bot/runner/calls/values.py.
"use strict";

const MAX_ITEMS = 200;
const MAX_DEPTH = 6;
const MAX_CHARACTERS = 5000;

// Tests may run in another realm, where `instanceof` tells nothing.
const tagOf = (value) => Object.prototype.toString.call(value).slice(8, -1);

function isPlain(value) {
  const prototype = Object.getPrototypeOf(value);
  return tagOf(value) === "Object" && (prototype === null || Object.getPrototypeOf(prototype) === null);
}

/** A value with no parts, or undefined. */
function spelled(value) {
  if (value === undefined) return ["undefined", "", []];
  if (typeof value === "number") return Number.isFinite(value) ? value + 0 : ["float", String(value), []];
  if (typeof value === "bigint") return ["bigint", String(value), []];
  if (value === null || typeof value === "string" || typeof value === "boolean") return value;
  if (tagOf(value) === "Date") return ["datetime", value.toJSON() ?? "invalid", []];
  if (tagOf(value) === "RegExp") return ["regexp", String(value), []];
  return Buffer.isBuffer(value) ? ["bytes", value.toString("latin1"), []] : undefined;
}

/** The kind and the parts of one of the language's own containers. */
function contents(value) {
  if (Array.isArray(value)) return ["list", value];
  if (tagOf(value) === "Set") return ["set", [...value]];
  if (tagOf(value) === "Map") return ["map", [...value]];
  return isPlain(value) ? ["dict", Object.entries(value).filter(([, part]) => part !== undefined)] : [];
}

function container(kind, parts, each) {
  const isKeyed = kind === "map" || kind === "dict";
  return [kind, "", Array.from(parts, (part) => (isKeyed ? ["pair", "", part.map((one) => each(one))] : each(part)))];
}

/** Throws if there is no telling how to make the value again. */
function write(value, history, depth = 0) {
  const plain = spelled(value);
  if (depth > MAX_DEPTH || plain?.length > MAX_CHARACTERS) throw new RangeError("too large");
  if (plain !== undefined) return plain;
  if (typeof value === "function" && !value._isMockFunction && !value.mock) {
    return ["function", String(value).includes("[native code]") ? value.name : String(value), []];
  }
  const [kind, parts] = contents(value);
  if (parts?.length <= MAX_ITEMS) return container(kind, parts, (part) => write(part, history, depth + 1));
  return history(value);
}

const MAKERS = {
  undefined: () => undefined,
  option: String,
  float: Number,
  bigint: BigInt,
  date: (text) => new Date(text),
  datetime: (text) => new Date(text),
  regexp: (text) => new RegExp(text.slice(1, text.lastIndexOf("/")), text.slice(text.lastIndexOf("/") + 1)),
  bytes: (text) => Buffer.from(text, "latin1"),
  // It has lost the variables around it, and fails alike on both sides if it needs one.
  function: (code) => (0, eval)(`(${code})`),
};

function make(recipe, locate) {
  if (!Array.isArray(recipe)) return recipe;
  const [kind, label, items] = recipe;
  if (kind in MAKERS) return MAKERS[kind](label);
  if (kind === "object") {
    const step = (made, next) => take(next, made, next[2].map((item) => make(item, locate)), locate);
    const made = step(undefined, items[0]);
    for (const next of items.slice(1)) step(made, next);
    return made;
  }
  const parts = items.map((item) => make(item, locate));
  if (kind === "iterator") return parts.values();
  if (kind === "dict") return Object.fromEntries(parts);
  return kind === "map" ? new Map(parts) : kind === "set" ? new Set(parts) : parts;
}

const isClass = (thing) => typeof thing === "function" && /^class\b/.test(Function.prototype.toString.call(thing));

function take([kind, label], receiver, given, locate) {
  if (kind === "set") return void (receiver[label] = given[0]);
  const [holder, found] = kind === "call" || kind === "read" ? locate(label) : [receiver, receiver[label]];
  if (kind === "get" || kind === "read") return found;
  return isClass(found) ? new found(...given) : found.apply(holder, given);
}

module.exports = { container, contents, isClass, make, spelled, tagOf, take, write };
