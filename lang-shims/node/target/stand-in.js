// A function or method that the caller should have supplied. It lets the call go on, but if the
// input ends up here the real one might have been a sink, so the call has not passed.
'use strict';

const { toText } = require('../helper/nyx-probe');
const { holdsMarker } = require('../recorder');

const LOGGING = /^(log|trace|debug|info|warn|error|fatal)$/;
const ADVICE = 'pass the real object with "module" and "call"';

/** The stand-ins that have had the input. A later input may have lost its marker. */
const swallowers = new Set();

/**
 * @param {string} name
 * @param {(error: unknown) => void} fail
 * @returns {Function} Any method of what it returns is the stand-in again.
 */
function standIn(name, fail) {
  const method = (/** @type {unknown[]} */ ...args) => {
    if (!LOGGING.test(name) && args.some((value) => holdsMarker(toText(value)))) {
      swallowers.add(name);
    }
    if (swallowers.has(name)) {
      fail(new TypeError(`the input went to a stand-in for ${name}(); ${ADVICE}`));
    }
    return chain;
  };
  const chain = new Proxy(
    {},
    { get: (_own, key) => (typeof key === 'symbol' || key === 'then' ? undefined : method) },
  );
  return method;
}

/**
 * Methods that end the call, as in Koa. A stand-in that did nothing would let refused input on.
 * @type {Record<string, (...args: unknown[]) => void>}
 */
const GUARDS = {
  throw(status) {
    throw new Error(`refused with ${toText(status)}`);
  },
  assert(holds, status) {
    if (!holds) GUARDS.throw(status);
  },
};

module.exports = { GUARDS, standIn };
