// Experiments mix and break code on purpose. A type error would stop a whole file before its tests had their say.
"use strict";

const Module = require("node:module");

process.env.TS_NODE_TRANSPILE_ONLY = "true";

// ts-jest takes this setting only from the project's config.
const load = Module._load;
Module._load = function (request, ...rest) {
  const loaded = load.call(this, request, ...rest);
  if (request.endsWith("/config/config-set") && loaded.ConfigSet) {
    loaded.ConfigSet.prototype.shouldReportDiagnostics = () => false;
  }
  return loaded;
};
