// Vitest reports in batches, so it cannot name a test that never yields or that ends its process.
import { beforeEach } from "vitest";

const { __tddbot_started__: started } = process;

beforeEach(({ task }) => {
  const titles = [];
  for (let part = task; part?.id && !part.filepath; part = part.suite) titles.unshift(part.name);
  started?.(task.file.filepath, titles);
});
