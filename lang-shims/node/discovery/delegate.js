// Puts questions to an examiner process, and replaces one that hangs or dies.
'use strict';

const { spawn } = require('node:child_process');
const { PREFIX, encode } = require('../channel');

class Delegate {
  /** @type {import('node:child_process').ChildProcess | undefined} */
  #child;

  /** @type {(answer: any) => void} */
  #answer = () => {};

  /** @param {string} project */
  constructor(project) {
    this.project = project;
  }

  #start() {
    const env = { ...process.env, NYX_PAYLOAD_ID: undefined };
    const child = spawn(process.execPath, [...process.execArgv, require.resolve('../worker')], {
      env,
      stdio: ['ignore', 'ignore', 'ignore', 'pipe', 'pipe'],
    });
    const ended = () => {
      if (this.#child !== child) return;
      this.#child = undefined;
      this.#answer({ error: 'it ended the process' });
    };
    child.on('exit', ended).on('error', ended);
    child.stdio[3]?.on('error', () => {});
    let unread = Buffer.alloc(0);
    child.stdio[4]?.on('error', () => {});
    child.stdio[4]?.on('data', (chunk) => {
      unread = Buffer.concat([unread, chunk]);
      while (unread.length >= PREFIX && unread.length >= PREFIX + unread.readUInt32LE(0)) {
        const end = PREFIX + unread.readUInt32LE(0);
        const text = unread.toString('utf8', PREFIX, end);
        unread = unread.subarray(end);
        if (this.#child === child) this.#take(text);
      }
    });
    this.#child = child;
    this.#send({ type: 'examine', project: this.project });
  }

  /** @param {string} text */
  #take(text) {
    try {
      const message = JSON.parse(text);
      if (message.type !== 'hello') this.#answer(message);
    } catch {
      this.stop();
      this.#answer({ error: 'it wrote to a descriptor that is not its own' });
    }
  }

  /** @param {object} message */
  #send(message) {
    /** @type {any} */ (this.#child)?.stdio[3].write(Buffer.from(encode(message)));
  }

  /**
   * @param {object} question
   * @param {number} patience In milliseconds.
   * @returns {Promise<any>} The answer, or an object with `error`.
   */
  ask(question, patience) {
    if (!this.#child) this.#start();
    return new Promise((resolve) => {
      const timer = setTimeout(() => {
        this.stop();
        resolve({ error: 'it did not finish in time' });
      }, patience);
      this.#answer = (answer) => {
        clearTimeout(timer);
        resolve(answer);
      };
      this.#send(question);
    });
  }

  stop() {
    this.#child?.kill('SIGKILL');
    this.#child = undefined;
  }
}

module.exports = { Delegate };
