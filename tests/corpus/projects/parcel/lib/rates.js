"use strict";

const PER_KILO = { home: 120, abroad: 450 };

function postage(grams, zone) {
  if (!(zone in PER_KILO)) throw new Error(`unknown zone ${zone}`);
  return 200 + Math.ceil(grams / 1000) * PER_KILO[zone];
}

module.exports = { postage };
