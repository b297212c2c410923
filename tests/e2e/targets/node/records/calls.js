// Calls whose records are checked one by one. They are only given a harmless word.
'use strict';

const assert = require('node:assert/strict');
const cp = require('child_process');
const crypto = require('node:crypto');
const { EventEmitter } = require('node:events');
const fs = require('node:fs');
const net = require('node:net');
const { pathToFileURL } = require('node:url');
const { promisify } = require('node:util');
const vm = require('node:vm');
const { Worker } = require('node:worker_threads');

const look = (word) => fs.existsSync(word);

// Opened at load, and never closed.
setInterval(() => {}, 60_000);
const echo = net.createServer((peer) => peer.on('data', () => setTimeout(() => peer.write('x'), 20)));
echo.listen(0, '127.0.0.1');
let connection;

module.exports = {
  exec: (word) => void cp.exec(`echo ${word}`),
  shellOption: (word) => cp.spawnSync('echo', [word], { shell: true }),
  syncInput: (word) => cp.execFileSync('cat', { input: word }),
  writtenInput: (word) => void cp.spawn('cat').stdin.end(word),
  async promisified(word) {
    const running = promisify(cp.exec)(`echo ${word}`);
    assert.ok(running.child.pid);
    assert.deepEqual(await running, { stdout: `${word}\n`, stderr: '' });
  },
  readsStdin: (word) => void cp.execFile('cat', () => look(word)),
  pathForms() {
    const descriptor = fs.openSync(pathToFileURL(__filename));
    fs.readFileSync(descriptor);
    fs.closeSync(descriptor);
    fs.realpathSync.native(Buffer.from('.'));
  },
  stream: (word) => fs.createWriteStream(word).end('text'),
  async tree(word) {
    await fs.promises.mkdir(`${word}.d/inner`, { recursive: true });
    await promisify(fs.cp)(`${word}.d`, `${word}.e`, { recursive: true });
    fs.rmSync(`${word}.e`, { recursive: true });
  },
  directEval(word) {
    const local = 7;
    assert.equal(eval('debugger; local'), local);
    assert.equal(eval('debugger; local'), local);
    assert.throws(() => eval(`${word} +`), SyntaxError);
  },
  constructors: () => [(0, eval)('1'), Function('return 1')(), (async () => {}).constructor('1')()],
  onlyCompiled(word) {
    new vm.Script(word);
    new Function(word);
    assert.throws(() => JSON.parse(word), SyntaxError);
  },
  scripts() {
    const script = new vm.Script('1');
    assert.ok(script instanceof vm.Script);
    script.runInNewContext();
    vm.runInThisContext('2');
  },
  async modules(word) {
    require('node:zlib');
    await import('./named.mjs');
    for (const name of [word, `./${word}`, `pkg/../../${word}`]) assert.throws(() => require(name));
    await assert.rejects(import(`./${word}.mjs`));
  },
  timer: (word) => void setTimeout(() => setImmediate(look, word), 30).unref(),
  distantTimer: () => void setTimeout(() => {}, 60_000),
  interval: (word) => void setInterval(look, 300, word),
  daemon: () => void cp.spawn('sleep', ['3']),
  threadPool: (word) => crypto.pbkdf2('a', 'b', 20_000, 8, 'sha1', () => look(word)),
  pooledSocket(word) {
    connection ??= net.connect(echo.address().port, '127.0.0.1');
    connection.once('data', () => look(word)).write('x');
  },
  thread: (word) => void new Worker(`${__dirname}/child.js`, { argv: [word] }),
  child: (word) => cp.execFileSync(process.execPath, [`${__dirname}/child.js`, word], { env: {} }),
  byHand: () => __nyx_probe('mine', 'a\0\ud800', Buffer.from([0, 255]), 2n ** 63n - 1n, -7),
  polluting(word) {
    assert.equal({}[word], undefined);
    assert.equal(typeof [].at, 'function');
    Object.prototype[word] = 'value';
  },

  throwsLater: () => new Promise(() => setTimeout(() => assert.fail(new RangeError('later')), 1)),
  rejects: () => void Promise.reject(new TypeError('unhandled')),
  emitsError: () => void setImmediate(() => new EventEmitter().emit('error', new Error('event'))),
  callsBack: (word, callback) => void setImmediate(callback, new Error('passed on')),
  injected: (database, word) => database.query({ text: word }),
  exits(word) {
    try {
      process.exit(2);
    } catch {
      look(word);
    }
  },
  refused() {
    const server = net.createServer().listen(0, '127.0.0.1', () => {
      const { port } = server.address();
      server.close(() => net.connect(port, '127.0.0.1').on('error', () => {}));
    });
  },

  signature: (first, { host, port = 1 }, request, fixed, done, ...rest) =>
    done(null, first, host, port, request.query.id, request.body.name, fixed, rest),
};
