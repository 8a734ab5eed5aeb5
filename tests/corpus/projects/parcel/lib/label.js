"use strict";

exports.label = function (address) {
  return [address.name, address.street, address.city.toUpperCase()].join("\n");
};
