// Says what was thrown, in a line.
'use strict';

const { toText } = require('./helper/nyx-probe');
const { revealPlace } = require('./internals');
const { SHIM } = require('./stack');

const MAX_LENGTH = 1000;

/** Thrown in place of exiting, to unwind the call. */
class ProcessExit extends Error {
  name = 'ProcessExit';
}

/**
 * @param {any} error
 * @returns {string} `Type: message`.
 */
function describe(error) {
  try {
    if (typeof error?.message !== 'string') return `Error: ${toText(error)}`.slice(0, MAX_LENGTH);
    const type = error.name === 'Error' ? error.constructor?.name : error.name;
    const message = error.message || (error.errors?.[0]?.message ?? error.code ?? '');
    return `${type || 'Error'}: ${message.split('\n')[0].slice(0, MAX_LENGTH)}`;
  } catch {
    return 'Error: a value that cannot be shown';
  }
}

/**
 * @param {any} error
 * @param {string} fallback The file to name if the error's stack has none.
 * @returns {string} `Type: message (file:line)`.
 */
function describeWithPlace(error, fallback) {
  revealPlace(error);
  const stack = typeof error?.stack === 'string' ? error.stack : '';
  const places = [...stack.matchAll(/(?:^|[ (])(?:file:\/\/)?(\/[^\n():]+:\d+)/gm)]
    .map((match) => match[1])
    .filter((place) => !place.startsWith(SHIM));
  const place = places.find((each) => !each.includes('/node_modules/')) ?? places[0] ?? fallback;
  return `${describe(error)} (${place})`;
}

module.exports = { ProcessExit, describe, describeWithPlace };
