// Selecting by leaving out, so that the project's own rules of collection still apply.
"use strict";

const { isSelected } = require("./events.cjs");

// Jest 30 reads paths from the list, and earlier versions read objects.
module.exports = async (paths) => ({ filtered: paths.filter(isSelected).flatMap((test) => [test, { test }]) });
