// Loads the project's modules afresh: as Node.js does, or from what `replay.cjs` has compiled.
"use strict";

const { createRequire } = require("node:module");
const path = require("node:path");
const { pathToFileURL } = require("node:url");
const vm = require("node:vm");
const { sources } = require("./views.cjs");

let generation = 0;

function loadCompiled(file, compiled, cache) {
  if (!cache.has(file)) {
    const { code, imports } = compiled[file];
    const module = { exports: {} };
    const load = (name) => (name in imports ? loadCompiled(imports[name], compiled, cache) : createRequire(file)(name));
    cache.set(file, module);
    sources.set(file, code);
    const body = vm.compileFunction(code, ["exports", "require", "module", "__filename", "__dirname"], { filename: file });
    body(module.exports, load, module, file, path.dirname(file));
  }
  return cache.get(file).exports;
}

function exported(exports, name) {
  const holders = [exports, exports.default ?? {}];
  const named = [exports, ...holders.flatMap(Object.values)].find((one) => typeof one === "function" && one.name === name);
  return holders.find((holder) => holder[name] !== undefined)?.[name] ?? named ?? (name === "default" ? exports : undefined);
}

/** A function from a label to what it names, with the object that holds it. */
async function loadAll(tree, files, compiled) {
  const loaded = new Map();
  const cache = new Map();
  generation += 1;
  for (const file of Object.keys(require.cache)) {
    if (file.startsWith(tree) && !file.includes("/node_modules/")) delete require.cache[file];
  }
  for (const name of files) {
    const file = path.join(tree, name);
    try {
      // A second copy of a module would have classes of its own, which the first module's `instanceof` rejects.
      const url = `${pathToFileURL(file)}${files.length > 1 ? "" : `?${generation}`}`;
      const exports = file in compiled ? loadCompiled(file, compiled, cache) : await import(url);
      loaded.set(name, require.cache[file]?.exports ?? exports);
    } catch {
      loaded.set(name, {});
    }
  }
  return (label) => {
    const [first, ...rest] = label.slice(label.lastIndexOf(":") + 1).split(".");
    const top = exported(loaded.get(label.slice(0, label.lastIndexOf(":"))) ?? {}, first);
    const found = rest.reduce(([, holder], name) => [holder, holder?.[name]], [undefined, top]);
    if (found[1] === undefined) throw Object.assign(new Error(label), { name: "Unreachable" });
    return found;
  };
}

const filesOf = (scripts) => [...new Set(JSON.stringify(scripts).match(/(?<=")[^"]+\.[cm]?[jt]sx?(?=:)/g))].sort();

module.exports = { filesOf, loadAll };
