// Sends a marker through each family of hooks. The input is the name of a step, then the marker.
'use strict';

const processes = require('child_process');
const fs = require('fs');

function library(name) {
  try {
    return require(name);
  } catch (error) {
    throw error.code === 'ERR_UNKNOWN_BUILTIN_MODULE' ? new Error('no such library') : error;
  }
}

// Node has no template engine. This shows that a package is hooked as it loads.
function engine() {
  fs.mkdirSync(`${__dirname}/node_modules/pug/lib`, { recursive: true });
  fs.writeFileSync(`${__dirname}/node_modules/pug/package.json`, '{"name":"pug","main":"lib"}');
  fs.writeFileSync(`${__dirname}/node_modules/pug/lib/index.js`, 'exports.compile = () => {};');
  return require(`${__dirname}/node_modules/pug/lib/index.js`);
}

const ended = (emitter, event) =>
  new Promise((resolve) => emitter.on(event, resolve).on('error', resolve));

const STEPS = {
  exec: (marker) => ended(processes.exec(`echo ${marker}`), 'close'),
  spawnSync: (marker) => processes.spawnSync('echo', [marker]),
  writeFileSync: (marker) => fs.writeFileSync(marker, ''),
  'fs.promises': (marker) => fs.promises.readFile(marker),
  existsSync: (marker) => fs.existsSync(marker),
  eval: (marker) => eval(`'${marker}'`),
  Function: (marker) => new Function(`return '${marker}'`)(),
  vm: (marker) => require('vm').runInNewContext(`'${marker}'`),
  require: (marker) => require(marker),
  'node:sqlite': (marker) =>
    new (library('node:sqlite').DatabaseSync)(':memory:').exec(`SELECT '${marker}'`),
  packages: (marker) => engine().compile(marker),
  fetch: (marker) => fetch(`http://${marker}.test/`, { headers: { connection: 'close' } }),
  http: (marker) =>
    ended(require('http').get(`http://${marker}.test/`, { agent: false }, (r) => r.resume()), 'close'),
  net: (marker) => ended(require('net').connect(80, `${marker}.test`).end().resume(), 'close'),
  assignment: (marker) => void ({}.__proto__[marker] = marker),
  setTimeout: (marker) => void setTimeout(() => fs.existsSync(marker), 1),
  Worker: (marker) =>
    ended(new (require('worker_threads').Worker)(`${__dirname}/child.cjs`, { argv: [marker] }), 'exit'),
  interpreter: (marker) => processes.spawnSync(process.execPath, [`${__dirname}/child.cjs`, marker]),
};

exports.check = (text) => {
  const [step, marker] = text.split(' ');
  return STEPS[step](marker);
};

exports.compare = (text) => {
  if (text === 'by-operator' || ['by-member', 'other'].includes(text)) return 1;
  if (text.length > 4242) return 2;
  if (text.startsWith('by-start') || text.endsWith('by-end')) return 3;
  if (text.includes('by-search') || text.indexOf('by-find') > 0) return 4;
  if (text.split('by-cut').length > 1) return 5;
  if (new Map([[text, 1]]).get('by-key')) return 6;
  if (/by-match+/.test(text) || text.match(/by-method+/)) return 7;
  return 0;
};

exports.site = require('http').createServer((request, response) => {
  response.setHeader('Content-Type', 'text/html');
  response.end(request.url);
});
