// A reporter for vitest, which also leaves out the files that were not asked for.
import { createRequire } from "node:module";
import { fileURLToPath } from "node:url";

const { described, emit, isSelected } = createRequire(import.meta.url)("./events.cjs");
const SETUP = fileURLToPath(new URL("vitest-setup.mjs", import.meta.url));

function failure(error, file) {
  const isComparison = error?.name === "Error" && error.diff;
  const { message, line } = described(isComparison ? { ...error, name: "AssertionError" } : error, file);
  return { message, line: error?.stacks?.find((frame) => frame.file === file)?.line ?? line };
}

function outcome(test, file, hookError) {
  const { state, errors, retryCount } = test.result ?? {};
  if (state === "fail" && errors?.length) return { status: "failed", ...failure(errors[0], file) };
  if (hookError) return { status: "failed", ...failure(hookError, file), hook: true };
  if (["skip", "todo"].includes(test.mode) || ["skip", "todo"].includes(state)) return { status: "skipped" };
  if (state === "pass") return { status: test.fails ? "skipped" : "passed", flaky: retryCount > 0 };
  return { status: state === "fail" ? "failed" : "listed" };
}

function report(suite, file, outer, inherited) {
  const hookError = suite.result?.errors?.[0] ?? inherited;
  for (const task of suite.tasks) {
    const titles = [...outer, task.name];
    if (!task.tasks) {
      emit("result", { file, titles, declared: task.location?.line, ...outcome(task, file, hookError) });
    } else if (task.tasks.length === 0 && task.result?.errors?.length) {
      emit("unloadable", { file, ...failure(task.result.errors[0], file) });
    } else report(task, file, titles, hookError);
  }
}

export default class Reporter {
  #vitest;
  #hasEnded = false;

  onInit(vitest) {
    this.#vitest = vitest;
    for (const { config, vite, server } of vitest.projects.filter(({ config }) => !config.browser?.enabled)) {
      config.includeTaskLocation = true;
      config.setupFiles = [SETUP, ...config.setupFiles];
      (vite ?? server).config.server.fs.allow.push(SETUP);
    }
    const { sequence } = vitest.config;
    sequence.sequencer = class extends sequence.sequencer {
      async sort(specifications) {
        const pathOf = (specification) => specification.moduleId ?? specification[1];
        const selected = specifications.filter((specification) => isSelected(pathOf(specification)));
        for (const specification of selected) emit("began", { file: pathOf(specification) });
        return super.sort(selected);
      }
    };
  }

  // Vitest 3 and later.
  onTestRunEnd(_modules, errors) {
    this.onFinished(undefined, errors);
  }

  // Vitest 3 and earlier.
  onFinished(_files, errors = []) {
    if (this.#hasEnded) return;
    this.#hasEnded = true;
    const files = this.#vitest.state.getFiles().filter(({ filepath }) => isSelected(filepath));
    for (const { filepath: file, tasks, result, mode } of files) {
      report({ tasks, result }, file, []);
      if (tasks.length === 0 && result?.errors?.length) {
        emit("unloadable", { file, ...failure(result.errors[0], file) });
      }
      if (["pass", "fail", "skip"].includes(result?.state ?? mode)) emit("ended", { file });
    }
    const unhandled = this.#vitest.config.dangerouslyIgnoreUnhandledErrors ? [] : errors;
    for (const error of unhandled) {
      const file = error.VITEST_TEST_PATH;
      if (file) emit("unloadable", { file, ...failure(error, file) });
      else console.error(error);
    }
    if (unhandled.every((error) => error.VITEST_TEST_PATH)) emit("finished");
  }
}
