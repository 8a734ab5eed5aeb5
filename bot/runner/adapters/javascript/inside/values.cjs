// Wrong answers that only a test of the value, rather than of its type or size, can tell from right ones.
"use strict";

const { isDate, isMap, isSet } = require("node:util").types;

const MAX_DEPTH = 4;
const DAY = 86_400_000;

/** The value itself if there is no telling how to alter it. */
function unlike(value, depth = 0) {
  switch (typeof value) {
    case "boolean":
      return !value;
    case "number":
      return value + 1 + Math.floor(Math.abs(value) / 4);
    case "bigint":
      return value + 1n;
    case "string":
      return value.replace(/[^]/g, (letter) => (letter === "X" ? "Y" : "X")) || "X";
    case "object":
      return value === null || depth > MAX_DEPTH ? value : otherObject(value, depth + 1);
    default:
      return value;
  }
}

function otherObject(value, depth) {
  const rebuilt = (parts, build) => {
    const others = parts.map((part) => unlike(part, depth));
    return others.every((other, index) => Object.is(other, parts[index])) ? value : build(others);
  };
  const paired = (keys, others) => keys.map((key, index) => [key, others[index]]);
  if (isDate(value)) return new value.constructor(value.getTime() + DAY);
  if (Array.isArray(value)) return rebuilt(value, (others) => others);
  if (isSet(value)) return rebuilt([...value], (others) => new value.constructor(others));
  if (isMap(value)) {
    return rebuilt([...value.values()], (others) => new value.constructor(paired([...value.keys()], others)));
  }
  // An instance may hold private state, and a React element is a description for React alone.
  const prototype = Object.getPrototypeOf(value);
  if ((prototype && Object.getPrototypeOf(prototype)) || value.$$typeof) return value;
  return rebuilt(Object.values(value), (others) =>
    Object.assign(Object.create(prototype), Object.fromEntries(paired(Object.keys(value), others))),
  );
}

module.exports = { unlike };
