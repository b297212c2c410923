// Functions that need more than a string to reach their sinks. Flawed on purpose.
'use strict';

const { exec, execSync, spawn } = require('node:child_process');
const fs = require('node:fs');
const path = require('node:path');

const DATA = path.join(__dirname, 'data');

exports.destructured = ({ count = 1, host }) => {
  if (!/^\w+$/.test(count)) throw new Error('bad count');
  return execSync(`echo ${count} ${host}`); // sink
};

exports.handler = (req, res) => {
  exec(`echo ${req.query.name}`, (error, output) => res.status(200).send(output)); // sink
};

exports.list = (names) => execSync(`echo ${names.map((name) => name.trim()).join(' ')}`); // sink

exports.typed = (name, size, options, callback) => {
  if (!Number.isInteger(size) || typeof options !== 'object') throw new TypeError('bad arguments');
  exec(`echo ${name} ${size}`, options, callback); // sink
};

exports.chosen = (action, name) => {
  switch (action) {
    case 'count':
      return 0;
    case 'show':
      return fs.readFileSync(path.join(DATA, name)); // sink
    default:
      throw new Error('unknown action');
  }
};

function describe(job) {
  return `echo ${job.title.trim()}`;
}

exports.opaque = (job) => execSync(describe(job)); // sink

exports.checked = (name) => {
  if (name.includes('..') || name.includes('/')) throw new Error('not a plain name');
  return fs.readFileSync(`${DATA}/${name}`);
};

exports.walked = (name) => {
  for (const character of name) if (!/\w/.test(character)) throw new Error('not a word');
  return execSync(`echo ${name}`);
};

exports.merged = (options) => {
  const settings = { greeting: 'hello', ...options };
  if (settings.dryRun) return '';
  return execSync(`echo ${settings.sort}`); // sink
};

const logged =
  (action) =>
  (...args) =>
    action(...args);

exports.wrapped = logged((count, name) => execSync(`echo ${Number(count)} ${name}`)); // sink

function later(command) {
  setImmediate(() => execSync(command)); // sink
}

exports.twoCallers = (name) => {
  later(`echo hello ${name}`);
  later(`echo goodbye ${name}`);
};

exports.posted = (body) => {
  const { action, name } = JSON.parse(body);
  return action === 'greet' ? execSync(`echo ${name}`) : ''; // sink
};

exports.lazy = function* (name) {
  yield 'first';
  yield execSync(`echo ${name}`); // sink
};

exports.piped = (name) => {
  spawn('sh').stdin.end(`echo ${name}\n`); // sink
};

exports.locale = (name) => require(`./locales/${name}`); // sink

exports.parses = (source) => {
  try {
    new Function(source);
    return true;
  } catch {
    return false;
  }
};

exports.nested = { tools: { say: (name) => execSync(`echo ${name}`) } }; // sink

class Archive {
  #prefix;

  constructor({ prefix }) {
    this.#prefix = prefix.trim();
  }

  static check(name) {
    return execSync(`echo ${name}`); // sink
  }

  add = (name) => execSync(`echo ${this.#prefix} ${name}`); // sink
}

function hidden(name) {
  return execSync(`echo ${name}`); // sink
}

exports.records = (jobs) => {
  jobs.filter((job) => job.enabled).forEach(({ sum }) => eval(`${sum}`)); // sink
};

exports.lines = (order) => {
  for (const line of order.lines) eval(`${Number(line.count)} * ${line.price}`); // sink
};

exports.pairs = (moves) => {
  for (const [from, to] of moves) eval(`${from.length} - ${to}`); // sink
};

exports.indexed = (files) => {
  for (let i = 0; i < files.length; i++) eval(`${Number(files[i].size)}`);
};

exports.Archive = Archive;
