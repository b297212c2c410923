// Reports libraries that the hooks are meant for but do not fit, and database drivers that have
// none. Those that talk over a socket are left to the runner.
'use strict';

const { addGap } = require('../gaps');
const { exists, homeOf, sourceOf } = require('../stack');

/** @typedef {import('./libraries').Library} Library */

const DATABASE = /\b(sql(ite3?)?|libsql|duckdb|postgres(ql)?|odbc|oracledb)\b/i;

/** @type {Set<string>} */
const homes = new Set();

/** @type {(name: string, why: string) => void} */
function reportUnobserved(name, why) {
  const remedy = 'Put a __nyx_probe before them, or suppress this gap.';
  const reason = `calls through ${name} are not observed, since ${why}`;
  addGap({ kind: 'unobserved', subject: name, reason, remedy });
}

/**
 * @param {string} home
 * @returns {any} Its package.json.
 */
function manifestOf(home) {
  try {
    return JSON.parse(sourceOf(`${home}/package.json`)) ?? {};
  } catch {
    return {};
  }
}

/** @param {string} name */
const reportUnfit = (name) => reportUnobserved(name, 'its hooks do not fit this version');

/**
 * @param {string} filename A file that has loaded.
 * @param {Library[]} libraries
 */
function checkPackage(filename, libraries) {
  const home = homeOf(filename);
  if (!home || homes.has(home)) return;
  homes.add(home);
  const meant = libraries.filter(({ name }) => home.endsWith(`/node_modules/${name}`));
  const files = meant.flatMap(({ files, modules = {} }) => [...files, ...Object.keys(modules)]);
  const isNeeded = meant.some((library) => !library.isOptional);
  if (isNeeded && !files.some((file) => exists(`${home}/${file}`))) reportUnfit(meant[0].name);
}

/**
 * @param {string} filename A native add-on.
 * @param {Library[]} libraries
 */
function checkAddOn(filename, libraries) {
  const home = homeOf(filename);
  const { name = '', description, keywords } = home ? manifestOf(home) : {};
  const isDriver = DATABASE.test(`${name} ${description} ${keywords}`);
  if (isDriver && !libraries.some((library) => library.name === name)) {
    // A binary's package is named after its platform, and the gap's id must not be.
    reportUnobserved(name.replace(/[-/]linux-.*/, ''), 'no hook knows this driver');
  }
}

module.exports = { checkAddOn, checkPackage, reportUnfit };
