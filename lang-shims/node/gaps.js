// What should have been tested and was not, kept until the next message takes it to the runner.
'use strict';

/**
 * @typedef {object} Gap
 * @property {'route' | 'file' | 'unobserved' | 'limit'} kind
 * @property {string} subject
 * @property {string} reason
 * @property {string} remedy
 * @property {string} [route]
 * @property {string} [file]
 * @property {number} [line]
 */

/** @type {Set<string>} */
const known = new Set();

/** @type {Gap[]} */
const untold = [];

/** @param {Gap} gap */
function addGap(gap) {
  const key = `${gap.kind} ${gap.subject}`;
  if (!known.has(key)) untold.push(gap);
  known.add(key);
}

/** @returns {Gap[] | undefined} Those that were added since the last call. */
const takeGaps = () => (untold.length > 0 ? untold.splice(0) : undefined);

module.exports = { addGap, takeGaps };
