// Compiles what Node.js cannot load by itself, then has `player.cjs` play the order. It runs no source.
"use strict";

const { spawnSync } = require("node:child_process");
const fs = require("node:fs");
const { createRequire } = require("node:module");
const path = require("node:path");
const { filesOf } = require("./modules.cjs");

const MAX_COMPILED = 300;
const MAX_MEGABYTES = 512;
const MAX_WAIT_MILLISECONDS = 60000;
const ENDINGS = [".ts", ".tsx", ".mts", ".js", ".mjs", ".cjs", ".jsx"];
const [folder, tree] = process.argv.slice(2);
const order = JSON.parse(fs.readFileSync(path.join(folder, "order.json"), "utf8"));

function resolve(from, name) {
  const exact = path.resolve(path.dirname(from), name);
  const stems = [exact.replace(/\.[cm]?jsx?$/, ""), `${exact}/index`];
  const files = [exact, ...stems.flatMap((stem) => ENDINGS.map((ending) => stem + ending))];
  return files.find((file) => ENDINGS.includes(path.extname(file)) && fs.existsSync(file));
}

/** Each of the project's files that this one leads to, with its text and its own imports. */
function crawl(file, found) {
  if (file in found || Object.keys(found).length > MAX_COMPILED || !fs.existsSync(file)) return found;
  const code = fs.readFileSync(file, "utf8");
  const names = code.match(/(?<=(?:from|import|require\()\s*["'])\.[^"']*/g) ?? [];
  const imports = Object.fromEntries(names.map((name) => [name, resolve(file, name)]).filter(([, other]) => other));
  found[file] = { code, imports };
  for (const other of Object.values(imports)) crawl(other, found);
  return found;
}

function isModuleFile(file) {
  for (let at = path.dirname(file); at.startsWith(tree) && !/\.[cm]js$/.test(file); at = path.dirname(at)) {
    const manifest = path.join(at, "package.json");
    if (fs.existsSync(manifest)) return /"type"\s*:\s*"module"/.test(fs.readFileSync(manifest, "utf8"));
  }
  return file.endsWith(".mjs");
}

function needsCompiling([file, { code, imports }]) {
  if (!/\.[cm]?js$/.test(file)) return true;
  const isExact = Object.entries(imports).every(([name, other]) => path.resolve(path.dirname(file), name) === other);
  return /^(import|export)\s/m.test(code) && !(isExact && isModuleFile(file));
}

const COMPILERS = {
  esbuild: (esbuild, code, file) =>
    esbuild.transformSync(code, { format: "cjs", loader: /\.[cm]?ts$/.test(file) ? "ts" : "tsx" }).code,
  typescript: (ts, code, file) =>
    ts.transpileModule(code, {
      fileName: file.replace(/\.[cm](?=[jt]s$)/, "."),
      compilerOptions: { module: "commonjs", target: "es2022", esModuleInterop: true },
    }).outputText,
  "@babel/core": (babel, code, filename) =>
    babel.transformSync(code, { filename, envName: "test", caller: { name: "tddbot", supportsStaticESM: false } }).code,
};

/** The project's own compiler, or the one that its test runner depends on. */
function* compilers() {
  for (const [name, compile] of Object.entries(COMPILERS)) {
    for (const through of [[], ["vitest", "vite"], ["tsx"], ["jest", "jest-cli", "jest-config"]]) {
      try {
        const step = (load, next) => createRequire(load.resolve(`${next}/package.json`));
        yield compile.bind(null, through.reduce(step, createRequire(path.resolve("package.json")))(name));
        break;
      } catch {}
    }
  }
}

function compileAll() {
  const found = filesOf(order.batches).reduce((all, name) => crawl(path.join(tree, name), all), {});
  for (const compile of Object.entries(found).some(needsCompiling) ? compilers() : []) {
    try {
      const each = ([file, { code, imports }]) => [file, { code: compile(code, file), imports }];
      return Object.fromEntries(Object.entries(found).map(each));
    } catch {}
  }
  return {};
}

function playAll(compiled) {
  const permission = process.allowedNodeEnvironmentFlags.has("--permission") ? "--permission" : "--experimental-permission";
  const options = [permission, "--allow-fs-read=*", "--no-warnings", `--max-old-space-size=${MAX_MEGABYTES}`];
  let { batches } = order;
  for (let lost = 0; batches.length && lost < order.max_lost; lost += 1) {
    const { output } = spawnSync(process.execPath, [...options, path.join(__dirname, "player.cjs")], {
      input: JSON.stringify({ ...order, batches, tree, compiled }),
      stdio: ["pipe", "ignore", "ignore", "pipe"],
      env: { ...process.env, NODE_OPTIONS: "" },
      maxBuffer: 1 << 28,
      timeout: MAX_WAIT_MILLISECONDS,
      killSignal: "SIGKILL",
    });
    const lines = String(output?.[3] ?? "").split("\n").slice(0, -1);
    const [fatal, ...rest] = batches.flat().slice(lines.length);
    if (fatal) lines.push(JSON.stringify({ id: fatal.id, end: "exhausted" }));
    fs.appendFileSync(path.join(folder, "answers"), `${lines.join("\n")}\n`);
    const waiting = new Set(rest);
    batches = batches.map((batch) => batch.filter((script) => waiting.has(script))).filter((batch) => batch.length);
  }
}

playAll(compileAll());
