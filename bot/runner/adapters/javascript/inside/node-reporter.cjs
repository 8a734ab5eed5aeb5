// A reporter for `node --test`. Tests begin and end in the order of their code, with their depth.
"use strict";

const { resolve } = require("node:path");
const { fileURLToPath } = require("node:url");
const { described, emit } = require("./events.cjs");

const NOT_OWN = ["subtestsFailed", "cancelledByParent"];

function pathOf({ file = "" }) {
  return file.startsWith("file:") ? fileURLToPath(file) : file;
}

function outcome(data, inherited) {
  const error = data.details?.error;
  const own = error && !NOT_OWN.includes(error.failureType) ? error : undefined;
  const isExempt = [data.skip, data.todo, data.expectFailure].some((mark) => (mark ?? false) !== false);
  const blamed = own ?? inherited ?? error;
  if (isExempt || !blamed) return { status: isExempt ? "skipped" : "passed" };
  const hook = blamed.failureType === "hookFailed";
  return { status: "failed", hook, blamed: own ?? inherited, ...described(blamed.cause ?? blamed, pathOf(data)) };
}

function reportTest({ data, children }, where, subtitles, inherited) {
  const { blamed, ...result } = outcome(data, inherited);
  for (const child of children) reportTest(child, where, [...subtitles, child.data.name], blamed);
  emit("result", { ...where, subtitles, ...result });
}

function report(node, outer, inherited) {
  const { data, children } = node;
  const where = { file: pathOf(data), titles: [...outer, data.name] };
  if (data.details?.type !== "suite") return reportTest(node, { ...where, declared: data.line }, [], inherited);
  const { blamed, ...result } = outcome(data, inherited);
  for (const child of children) report(child, where.titles, blamed);
  if (children.length === 0 && result.status !== "passed") emit("unentered", { ...where, ...result });
}

module.exports = async function* reporter(source) {
  const open = [];
  for await (const { type, data } of source) {
    if (type === "test:start") open[data.nesting] = [];
    if (type !== "test:pass" && type !== "test:fail") continue;
    const node = { data, children: open[data.nesting] ?? [] };
    open[data.nesting] = [];
    if (data.nesting > 0) (open[data.nesting - 1] ??= []).push(node);
    else if (resolve(data.name) !== (pathOf(data) || data.name)) report(node, []);
    else emit("exited", { file: resolve(data.name), failure: data.details?.error?.message ?? null });
  }
  emit("finished");
};
