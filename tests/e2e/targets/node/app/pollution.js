// Writes to prototypes. Flawed on purpose.
'use strict';

exports.merge = function merge(target, source) {
  for (const key in source) {
    if (typeof source[key] === 'object' && target[key]) merge(target[key], source[key]);
    else target[key] = source[key]; // sink
  }
  return target;
};

exports.setPath = (root, dotted, value) => {
  const steps = dotted.split('.');
  const last = steps.pop();
  let node = root;
  for (const step of steps) node = node[step] ??= {};
  node[last] = value; // sink
};

const sections = {};

exports.setOption = (section, key, value) => {
  sections[section] ??= {};
  sections[section][key] = value; // sink
};

exports.shallow = (json) => Object.assign({}, JSON.parse(json));

exports.extendsLate = (text) => {
  String.prototype.shout ??= function () {
    return this.toUpperCase();
  };
  return text.shout();
};
