// Hides the runner's variables from the project's own code. Node.js and installed packages still see them.
"use strict";

const TELLING = /^(NODE_TEST_|JEST_|VITEST|TEST$|npm_lifecycle_)/;
// Jest hands its tests a copy of the variables, which jest-util makes.
const ENTITLED = /\(?node:|node_modules[\\/](?!.*jest-util)/;

function isHidden(variables, name, trap) {
  const isMode = ["NODE_ENV", "MODE"].includes(name) && variables[name] === "test";
  if (!isMode && !TELLING.test(String(name))) return false;
  const holder = {};
  Error.captureStackTrace(holder, trap);
  const caller = String(holder.stack).split("\n").find((frame) => /:\d+:\d+\)?$/.test(frame));
  return caller !== undefined && !ENTITLED.test(caller);
}

const traps = {
  get: (variables, name) => (isHidden(variables, name, traps.get) ? undefined : variables[name]),
  has: (variables, name) => name in variables && !isHidden(variables, name, traps.has),
  ownKeys: (variables) => Reflect.ownKeys(variables).filter((name) => !isHidden(variables, name, traps.ownKeys)),
  set: (variables, name, value) => Reflect.set(variables, name, value),
};
process.env = new Proxy(process.env, traps);
