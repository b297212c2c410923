// Makes one call into the target, waits for it, and keeps what it returned or raised.
'use strict';

const { Readable } = require('node:stream');
const { isGeneratorObject, isProxy } = require('node:util').types;
const { ProcessExit } = require('./errors');
const pending = require('./pending');
const recorder = require('./recorder');
const { fromFetch, fromGateway, isFetchResponse, isGatewayResult } = require('./web/response');

/** @typedef {{error: unknown, failed: boolean, awaited: boolean, value: unknown}} Call */

const { Promise } = globalThis;

const MAX_YIELDS = 1000;
const LOAD_BUDGET_MS = 500;

/** @type {Call} */
let call = { failed: false, awaited: false, error: undefined, value: undefined };

const latestCall = () => call;

/** @returns {Call} */
function beginCall() {
  call = { failed: false, awaited: false, error: undefined, value: undefined };
  return call;
}

/**
 * @param {unknown} error
 * @param {Call} [failing]
 */
function fail(error, failing = call) {
  if (failing.failed) return;
  failing.failed = true;
  failing.error = error;
}

/** @param {unknown} error Would have ended the process, so nothing more is owed to the call. */
function crash(error) {
  fail(error);
  call.awaited = false;
  pending.review();
}

/**
 * @param {any} value
 * @returns {boolean} Whether it may stand for work that is yet to be done.
 */
function isLazy(value) {
  if (Object(value) !== value) return false;
  if (isProxy(value) || 'then' in value || isGatewayResult(value)) return true;
  return value instanceof Readable || isGeneratorObject(value) || isFetchResponse(value);
}

/**
 * Wait for a result, and drive it if it is lazy.
 * @param {any} result
 */
async function consume(result) {
  const value = await result;
  if (isFetchResponse(value)) {
    recorder.write('Response', await fromFetch(value), []);
    return undefined;
  }
  if (isGatewayResult(value)) recorder.write('Response', fromGateway(value), []);
  if (value instanceof Readable && value.readableFlowing === null) value.resume();
  if (!isGeneratorObject(value)) return value;
  const yielded = [];
  for await (const item of value) if (yielded.push(item) === MAX_YIELDS) break;
  return yielded.every((item) => typeof item === 'string') ? yielded.join('') : yielded;
}

/**
 * Run `action` and whatever it starts.
 * @param {(started: Call) => unknown} action
 * @param {number} budget
 * @returns {ReturnType<typeof pending.settle>} No promise if it started nothing.
 */
function perform(action, budget) {
  const started = beginCall();
  const begin = () => {
    try {
      started.value = action(started);
      if (!isLazy(started.value)) return;
    } catch (error) {
      fail(error, started);
      return;
    }
    started.awaited = true;
    consume(started.value)
      .then(
        (value) => void (started.value = value),
        (error) => fail(error, started),
      )
      .then(() => {
        started.awaited = false;
        pending.review();
      });
  };
  const outcome = pending.settle(begin, () => started.awaited, budget);
  if (!(outcome instanceof Promise)) return outcome;
  return outcome.then((ended) => {
    if (started.awaited) fail(new Error('the promise that it returned can never settle'), started);
    return ended;
  });
}

/**
 * Run a step of loading. Set-up that it leaves running, such as opening a database, gets a moment
 * to finish.
 * @template T
 * @param {() => Promise<T>} step
 * @returns {Promise<T | undefined>} Nothing if it failed.
 */
async function prepare(step) {
  let result;
  await perform(async () => void (result = await step()), LOAD_BUDGET_MS);
  return result;
}

/** Follow what calls start, and keep the process alive through what would end it. */
function install() {
  pending.install();
  process.on('uncaughtException', crash);
  process.on('unhandledRejection', (error) => fail(error));
  process.exit = (status) => {
    // A `catch` in the target may let it carry on, but a real exit would not have.
    recorder.stop();
    const error = new ProcessExit(`process.exit(${status ?? ''}) was called`);
    crash(error);
    throw error;
  };
}

module.exports = { beginCall, fail, install, latestCall, perform, prepare };
