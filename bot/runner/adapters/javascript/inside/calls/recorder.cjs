// Preloaded into the tests: notes calls, and notes an object as the public calls that made it what it is.
"use strict";

const { appendFileSync } = require("node:fs");
const { write } = require("./recipes.cjs");

const MAX_CALLS = 60;
const MAX_LIVES = 2000;
const MAX_STEPS = 16;
const MAX_CHARACTERS = 3000;
const answers = process.env.TDDBOT_CALLS;
const lives = new WeakMap();
const counts = new Map();
let born = 0;

function attempt(action) {
  try {
    return action();
  } catch {
    return undefined;
  }
}

function history(thing) {
  const life = lives.get(thing);
  if (!life.isRunning) noteAssignments(life, thing);
  return ["object", "", life.steps.filter(([kind]) => kind !== "get")];
}

function written(given) {
  const count = given.findLastIndex((one) => one !== undefined) + 1;
  const items = attempt(() => given.slice(0, count).map((one) => write(one, history)));
  return items && JSON.stringify(items).length <= MAX_CHARACTERS ? items : undefined;
}

/** Enough to tell whether a public property has been altered from outside. */
function fields(thing) {
  const shallow = (value) => attempt(() => JSON.stringify(write(value, () => "object")));
  const own = Object.entries(thing).filter(([name]) => !name.startsWith("_"));
  return new Map(own.map(([name, value]) => [name, shallow(value)]));
}

function noteAssignments(life, thing) {
  const earlier = life.fields;
  life.fields = fields(thing);
  for (const [name, now] of life.fields) {
    const value = earlier && earlier.get(name) !== now && written([thing[name]]);
    if (value) life.steps.push(["set", name, value]);
  }
}

function isWanted(target) {
  counts.set(target, (counts.get(target) ?? 0) + 1);
  return Boolean(target) && counts.get(target) <= MAX_CALLS;
}

// A worker may be ended without notice, so a life is reported anew at each step.
function report(life) {
  const rows = [...life.targets].map((target) => ({ target, life: life.id, steps: life.steps, exact: life.isExact }));
  attempt(() => appendFileSync(answers, rows.map((row) => `${JSON.stringify(row)}\n`).join("")));
}

function begin(step) {
  born += 1;
  return { id: `${process.pid} ${Math.random()}`, steps: [step], targets: new Set(), isExact: true };
}

function adopt(thing, owner, items) {
  const isOwn = items && thing?.constructor?.name === owner.split(/[:.]/).at(-1);
  if (isOwn && born < MAX_LIVES) lives.set(thing, begin(["call", owner, items]));
  return lives.get(thing);
}

function building({ target, owner }, given) {
  const items = born < MAX_LIVES && written(given);
  return (thing) => {
    const life = adopt(thing, owner, items);
    if (!life) return;
    life.fields = fields(thing);
    if (isWanted(target)) life.targets.add(target);
    report(life);
  };
}

function enter({ target, owner, step, isBare }, given, thing) {
  if (!owner) {
    const items = isWanted(target) && written(given);
    if (items) report({ ...begin(["call", target, items]), targets: [target] });
    return undefined;
  }
  const life = lives.get(thing) ?? adopt(thing, owner, isBare && []);
  if (!life) return undefined;
  if (!life.targets.has(target) && isWanted(target)) life.targets.add(target);
  if (life.isRunning) return void (life.steps.length < MAX_STEPS && report(life));
  if (step && life.steps.length < MAX_STEPS) {
    noteAssignments(life, thing);
    life.isRunning = true;
    const items = written(given);
    if (items) life.steps.push([...step, items]);
    life.isExact &&= Boolean(items);
    report(life);
  }
  life.isRunning = true;
  return () => Object.assign(life, { isRunning: false, fields: life.steps.length < MAX_STEPS && fields(thing) });
}

process.__tddbot_calls__ = { building, enter };
