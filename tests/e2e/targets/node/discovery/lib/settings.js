'use strict';

exports.put = function () {
  const keys = arguments[1].split('.');
  const last = keys.pop();
  keys.reduce((at, key) => (at[key] ??= {}), arguments[0])[last] = arguments[2];
};
