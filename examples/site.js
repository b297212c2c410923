// A small web site's helpers. Two of its functions are flawed on purpose.
'use strict';

const fs = require('node:fs/promises');
const path = require('node:path');

const PAGES = path.join(__dirname, 'pages');

async function page(name) {
  return fs.readFile(path.join(PAGES, name), 'utf8');
}

async function pageByName(name) {
  return fs.readFile(path.join(PAGES, path.basename(name)), 'utf8');
}

function merge(into, from) {
  for (const key of Object.keys(from)) {
    if (typeof from[key] === 'object' && into[key]) merge(into[key], from[key]);
    else into[key] = from[key];
  }
  return into;
}

module.exports = { page, pageByName, merge };
