// The warm worker: loads one target, then calls it with each input. See ../PROTOCOL.md.
'use strict';

require('./preload');

const { isGeneratorObject } = require('node:util').types;
const { Readable } = require('node:stream');
const channel = require('./channel');
const { ProcessExit, describe, describeWithPlace } = require('./errors');
const code = require('./hooks/code');
const prototypes = require('./hooks/prototypes');
const { esmLoader } = require('./internals');
const pending = require('./pending');
const recorder = require('./recorder');
const sockets = require('./sockets');
const { setHome } = require('./stack');
const { UsageError, load } = require('./target/load');
const { fromFetch, isFetchResponse } = require('./web/response');

/** @typedef {import('./target/load').Target} Target */
/** @typedef {import('./web/site').Site} Site */
/** @typedef {{error?: unknown, failed: boolean, awaited: boolean, value?: unknown}} Call */

const MAX_YIELDS = 1000;
const LOAD_BUDGET_MS = 500;

// An input that names none of these is unlikely to do more to a prototype than add a key.
const REACHES_PROTOTYPE = /proto|constructor/i;

const exit = /** @type {(code: number) => never} */ (/** @type {any} */ (process).reallyExit);

/** @type {Call} */
let call = { failed: false, awaited: false };

/** @type {Map<string, boolean>} Whether a parameter's input reaches its sink by polling. */
const isPolled = new Map();

let refusedAtLoad = false;

/** Parameters whose input, given as text, has reached a sink. */
const takesText = new Set();

/**
 * @param {unknown} error
 * @param {Call} [failing]
 */
function fail(error, failing = call) {
  if (!failing.failed) Object.assign(failing, { failed: true, error });
}

/** @param {unknown} error Would have ended the process, so nothing more is owed to the call. */
function crash(error) {
  fail(error);
  call.awaited = false;
  pending.review();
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
  if (value instanceof Readable && value.readableFlowing === null) value.resume();
  if (!isGeneratorObject(value)) return value;
  const yielded = [];
  for await (const item of value) if (yielded.push(item) === MAX_YIELDS) break;
  return yielded.every((item) => typeof item === 'string') ? yielded.join('') : yielded;
}

/**
 * @param {any} value
 * @returns {unknown} The text that it stands for. In `{sql, values}`, `{text, values}` and
 * `[text, values]`, that is the statement alone.
 */
function returnedText(value) {
  if (Object(value) !== value || ArrayBuffer.isView(value)) return value ?? undefined;
  const statement = [value.sql, value.text, value[0]].find((part) => typeof part === 'string');
  const printable = !Array.isArray(value) && value.toString && value.toString !== {}.toString;
  try {
    return statement ?? (printable ? String(value) : undefined);
  } catch {
    return undefined;
  }
}

/**
 * Run `action` and whatever it starts.
 * @param {(started: Call) => unknown} action
 * @param {number} budget
 */
async function perform(action, budget) {
  /** @type {Call} */
  const started = (call = { failed: false, awaited: false, error: undefined, value: undefined });
  const begin = () => {
    try {
      started.value = action(started);
    } catch (error) {
      fail(error, started);
    }
    if (Object(started.value) !== started.value) return;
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
  const outcome = await pending.settle(begin, () => started.awaited, budget);
  if (started.awaited) fail(new Error('the promise that it returned can never settle'), started);
  return outcome;
}

/**
 * A call may only queue a job for a timer that was already running. So the first call with
 * each parameter that reaches no sink waits for such timers, and later ones do if that paid off.
 * @param {string} param
 * @param {number} budget
 */
async function awaitPolling(param, budget) {
  const period = pending.pollingPeriod(budget / 2);
  if (period === 0 || recorder.sawMarker() || isPolled.get(param) === false) return;
  await pending.settle(
    () => void setTimeout(() => {}, period + 2),
    () => false,
    budget,
  );
  if (!isPolled.has(param)) isPolled.set(param, recorder.sawMarker());
}

/**
 * Run one input with recording on, and clean up after it.
 * @param {{id: string, marker?: string}} header
 * @param {Buffer} body
 * @param {() => Promise<import('./pending').Outcome>} attempt Makes the call, and can again.
 * @param {(stuck: boolean) => Promise<object | void>} conclude Gives further fields for `done`.
 * @returns {Promise<object>} The `done` message.
 */
async function observe({ id, marker = '' }, body, attempt, conclude) {
  const [folder, refusals] = [process.cwd(), sockets.refusals()];
  recorder.begin(id, marker, false);
  const { unsettled, stuck } = await attempt();
  const fields = await conclude(stuck);
  recorder.stop();
  const writes = prototypes.collect(REACHES_PROTOTYPE.test(body.toString('latin1')));
  const { failed, error } = call;
  // A connection that failed at load shows only as an error in each call.
  const refused = sockets.refusals() > refusals || (failed && refusedAtLoad);

  const mended = writes.every(prototypes.isUndone);
  if (writes.length > 0 && mended && !stuck) await prototypes.locate(writes, attempt);
  // What the input does once it runs as code is part of that flaw, not another.
  const injected = code.takeSources().some((source) => source.includes(body.toString()));
  writes.filter((write) => !(injected && write.evaluated)).forEach(prototypes.report);
  if (process.cwd() !== folder) process.chdir(folder);

  const { records, lost } = recorder.tally();
  return {
    type: 'done',
    records,
    error: failed ? describe(error) : undefined,
    refused: refused || undefined,
    lost: lost || undefined,
    unsettled: unsettled || undefined,
    restart: stuck || !mended || undefined,
    ...fields,
  };
}

/**
 * @param {Target} target
 * @param {any} settings The `load` message.
 * @param {any} header
 * @param {Buffer} body
 * @returns {Promise<object>} The `done` message.
 */
async function runFunction(target, settings, header, body) {
  const { param, variant = 0 } = header;
  // Given a list or an object, a function that takes text would be judged outside its contract.
  if (takesText.has(param) && !target.isTextVariant(variant)) return { type: 'done', records: 0 };

  const attempt = () =>
    perform((started) => {
      const report = (/** @type {unknown} */ error) => fail(error, started);
      return target.call(param, { body, variant, fail: report });
    }, settings.timeout_ms);
  return observe(header, body, attempt, async (stuck) => {
    if (!stuck && !call.failed) await awaitPolling(param, settings.timeout_ms);
    recorder.stop();
    if (recorder.sawMarker() && target.isTextVariant(variant)) takesText.add(param);
    const text = settings.returns && !call.failed ? returnedText(call.value) : undefined;
    if (text !== undefined) recorder.write('return', [text], []);
  });
}

/**
 * @param {Site} site
 * @param {any} settings The `load` message.
 * @param {any} header
 * @param {Buffer} request
 * @returns {Promise<object>} The `done` message.
 */
function runRequest(site, { timeout_ms: budget }, header, request) {
  let learn = Boolean(header.learn);
  const attempt = () => {
    /** @type {Call} */
    const started = (call = { failed: false, awaited: true });
    const deadline = performance.now() + budget / 2;
    const answered = () => {
      started.awaited = false;
      pending.review();
    };
    return pending.settle(
      () => void site.serve(request, learn).then(answered),
      () => started.awaited && !started.failed && performance.now() < deadline,
      budget,
    );
  };
  return observe(header, request, attempt, async () => {
    const { response, stack, error, reads } = site.finish();
    learn = false;
    if (error) fail(error);
    if (response) recorder.write('http.response', response, stack);
    else fail(new Error('the request was never answered'));
    return { reads };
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

/**
 * @param {any} settings The `load` message.
 * @returns {Promise<Site | undefined>} Nothing after an error that would have ended the server.
 */
async function prepareSite(settings) {
  const find = await prepare(() => require('./web/site').loadSite(settings));
  const site = find && !call.failed ? await prepare(find) : undefined;
  return call.failed ? undefined : site;
}

/**
 * @param {any} settings The `load` message.
 * @returns {Promise<((header: any, body: Buffer) => Promise<object>) | undefined>} What runs an
 * input, after telling the runner how loading went.
 */
async function start(settings) {
  const target = await (settings.app ? prepareSite(settings) : prepare(() => load(settings)));
  if (!target) {
    const { error } = call;
    const usage = error instanceof UsageError;
    const place = settings.file ?? settings.module;
    channel.send({
      type: 'failed',
      usage,
      error: usage ? error.message : describeWithPlace(error, place),
    });
    return undefined;
  }

  refusedAtLoad = sockets.refusals() > 0;
  const limitations = [];
  if (!code.startDebugger()) {
    limitations.push(
      'This build of Node has no inspector, so eval and Function were not observed.',
    );
  }
  if (!esmLoader()) limitations.push('import() could not be observed in this version of Node.');
  prototypes.snapshot();
  const { home, file } = target;
  if (home) setHome(home);
  if ('serve' in target) {
    const { routes, limitations: more } = target.describe();
    limitations.push(...more);
    channel.send({ type: 'loaded', routes, home, file, line: 1, limitations });
    return (header, body) => runRequest(target, settings, header, body);
  }
  const { params, variants, line } = target;
  channel.send({ type: 'loaded', params, variants, home, file, line, limitations });
  return (header, body) => runFunction(target, settings, header, body);
}

/** Keep the process alive through what would end it. */
function intercept() {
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

async function serve() {
  channel.send({ type: 'hello', protocol: 1 });
  // From here on, a Node process that the target starts records too.
  process.env.NYX_PAYLOAD_ID = '';
  pending.install();
  intercept();
  const settings = channel.receive()?.header;
  const run = settings && (await start(settings));
  if (!run) return;
  for (let message; (message = channel.receive());) {
    channel.send(await run(message.header, message.body));
  }
}

serve().then(
  () => exit(0),
  (error) => {
    console.error(error);
    exit(1);
  },
);
