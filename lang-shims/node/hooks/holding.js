// Stands in for the processes that an input may not start. Every function of node:child_process
// comes down to one of two internal ones, so the results have the shapes that Node gives them.
'use strict';

const { ChildProcess } = require('node:child_process');
const { Readable, Writable } = require('node:stream');
const { internal } = require('../internals');
const { isRecording, takeStart } = require('../recorder');

const { setImmediate } = globalThis;

let installed = false;
let held = false;

/**
 * @param {any} stdio The option of that name.
 * @returns {boolean[]} Whether each of the standard streams is a pipe.
 */
function pipesOf(stdio) {
  return [0, 1, 2].map((index) => {
    const given = Array.isArray(stdio) ? stdio[index] : stdio;
    const type = given === undefined || given === null ? 'pipe' : (given.type ?? given);
    return type === 'pipe' || type === 'overlapped';
  });
}

/**
 * Have `child` act as a command that succeeded and printed nothing.
 * @param {any} child
 * @param {any} options
 */
function pretend(child, { file, args, stdio }) {
  const streams = pipesOf(stdio).map((piped, index) => {
    if (!piped) return null;
    if (index === 0) return new Writable({ write: (_chunk, _encoding, done) => done() });
    return new Readable({ read() {} });
  });
  const [stdin, stdout, stderr] = streams;
  child._handle.close();
  Object.assign(child, { _handle: null, spawnfile: file, spawnargs: args });
  Object.assign(child, { stdin, stdout, stderr, stdio: streams });
  if (Array.isArray(stdio) && stdio.includes('ipc')) {
    Object.assign(child, { send: () => true, disconnect() {} });
  }
  process.nextTick(() => {
    child.emit('spawn');
    for (const output of [child.stdout, child.stderr]) output?.push(null);
  });
  setImmediate(() => {
    child.exitCode = 0;
    child.emit('exit', 0, null);
    child.emit('close', 0, null);
  });
  return 0;
}

/** @param {any} options */
function pretendSync({ stdio, encoding }) {
  const nothing = () => (encoding && encoding !== 'buffer' ? '' : Buffer.alloc(0));
  const output = pipesOf(stdio).map((piped, index) => (piped && index > 0 ? nothing() : null));
  return { status: 0, signal: null, output, pid: 0, stdout: output[1], stderr: output[2] };
}

function install() {
  installed = true;
  const prototype = /** @type {any} */ (ChildProcess.prototype);
  const { spawn } = prototype;
  prototype.spawn = function (/** @type {unknown} */ options) {
    return held && isRecording() ? pretend(this, options) : spawn.call(this, options);
  };
  const core = internal('child_process') ?? {};
  const { spawnSync } = core;
  core.spawnSync = (/** @type {unknown} */ options) =>
    held && isRecording() ? pretendSync(options) : spawnSync(options);
}

/** @returns {boolean} Whether the process call that is about to be made will start nothing. */
function holdNext() {
  held = !takeStart();
  if (held && !installed) install();
  return held;
}

module.exports = { holdNext };
