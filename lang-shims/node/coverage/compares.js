// Notes the comparisons that instrumented code makes while the runner is learning. It reads only
// primitives and own data properties, so none of the target's code runs.
'use strict';

const { isMap, isProxy, isRegExp, isSet, isUint8Array } = require('node:util').types;

/** How two operands were tested. `First` means that the wanted side was evaluated first. */
const TEST = {
  equal: 0,
  equalFirst: 1,
  prefix: 2,
  suffix: 3,
  part: 4,
  split: 5,
  lookup: 6,
  pattern: 7,
  patternFirst: 8,
};

const MAX_ENTRIES = 512;
const MAX_BYTES = 256;
const MAX_CHOICES = 32;
const MAX_NUMBERS = 128;
const MAX_NOTES = 50000;

const { getOwnPropertyDescriptor, getPrototypeOf, hasOwn, keys } = Object;
const { apply } = Reflect;
const sourceOfPattern = /** @type {Function} */ (
  getOwnPropertyDescriptor(RegExp.prototype, 'source')?.get
);
const [mapKeys, mapHas, setValues] = [Map.prototype.keys, Map.prototype.has, Set.prototype.values];
// Buffer's toString would throw on a plain Uint8Array.
const { utf8Slice } = /** @type {any} */ (Buffer.prototype);
const lengthOfBytes = /** @type {Function} */ (
  getOwnPropertyDescriptor(getPrototypeOf(Uint8Array.prototype), 'length')?.get
);

/** @type {Map<string, [test: string, have: string, want: string]>} */
const entries = new Map();
let numbers = 0;
let notes = 0;

/**
 * @param {unknown} value
 * @returns {string | undefined}
 */
function textOf(value) {
  const text = isUint8Array(value)
    ? apply(utf8Slice, value, [0, Math.min(apply(lengthOfBytes, value, []), MAX_BYTES)])
    : value;
  if (typeof text !== 'string') return undefined;
  const start = Buffer.from(text.slice(0, MAX_BYTES)).toString('utf8', 0, MAX_BYTES);
  return Buffer.byteLength(start) > MAX_BYTES ? start.slice(0, -1) : start;
}

/** @param {unknown} value */
const isNumber = (value) => typeof value === 'bigint' || Number.isFinite(value);

/** @type {(test: string, have: unknown, want: unknown) => void} */
function add(test, have, want) {
  const [had, wanted] = [textOf(have), textOf(want)];
  if (had === undefined || !wanted) return;
  entries.set(`${test}\0${had}\0${wanted}`, [test, had, wanted]);
}

/** @type {(have: unknown, want: unknown) => void} */
function equal(have, want) {
  if (!isNumber(want)) return add('equal', have, want);
  // Loop counters would crowd out everything else.
  if (numbers >= MAX_NUMBERS || !(isNumber(have) || typeof have === 'string')) return undefined;
  const before = entries.size;
  add('number', `${have}`, `${want}`);
  numbers += entries.size - before;
  return undefined;
}

/**
 * @param {any} value
 * @returns {value is object} Whether it is an object of the kind that JSON gives.
 */
function isData(value) {
  if (typeof value !== 'object' || value === null || isProxy(value)) return false;
  return getPrototypeOf(value) === Object.prototype || getPrototypeOf(value) === null;
}

/**
 * @param {any} group
 * @returns {Iterable<unknown>} The values or keys that it holds.
 */
function choicesIn(group) {
  if (isSet(group)) return apply(setValues, group, []);
  if (isMap(group)) return apply(mapKeys, group, []);
  if (isData(group)) return keys(group);
  if (isProxy(group) || !Array.isArray(group)) return [];
  const length = Math.min(group.length, MAX_CHOICES);
  return Array.from({ length }, (_, index) => getOwnPropertyDescriptor(group, index)?.value);
}

/** @type {(group: unknown, value: unknown) => void} */
function among(group, value) {
  let count = 0;
  for (const choice of choicesIn(group)) {
    if (++count > MAX_CHOICES) break;
    equal(value, choice);
  }
}

/**
 * @param {unknown} object
 * @param {unknown} key
 */
function noteKey(object, key) {
  if (typeof key !== 'string' || entries.size >= MAX_ENTRIES) return;
  const missing = isMap(object)
    ? !apply(mapHas, object, [key])
    : isData(object) && !hasOwn(object, key);
  if (missing) add('key', '', key);
}

/** @type {(object: unknown, path: string) => void} Its keys have slashes between them. */
function notePath(object, path) {
  let holder = object;
  for (const key of path.split('/')) {
    noteKey(holder, key);
    holder = isData(holder) ? getOwnPropertyDescriptor(holder, key)?.value : undefined;
  }
}

/** @type {(text: unknown, pattern: unknown, otherwise: string) => void} */
function match(text, pattern, otherwise) {
  if (isRegExp(pattern)) add('pattern', text, apply(sourceOfPattern, pattern, []));
  else if (otherwise) add(otherwise, text, pattern);
}

/** @type {((first: unknown, second: unknown) => void)[]} By TEST. */
const NOTERS = [
  equal,
  (want, have) => equal(have, want),
  (have, want) => add('prefix', have, want),
  (have, want) => add('suffix', have, want),
  (whole, part) => (textOf(whole) === undefined ? among(whole, part) : add('part', whole, part)),
  (text, separator) => match(text, separator, 'split'),
  (group, key) => {
    noteKey(group, key);
    if (!Array.isArray(isProxy(group) || group)) among(group, key);
  },
  (text, pattern) => match(text, pattern, 'pattern'),
  (pattern, text) => match(text, pattern, ''),
];

/** @type {(test: number, first: unknown, second: unknown) => void} */
function noteTest(test, first, second) {
  if (entries.size < MAX_ENTRIES && ++notes < MAX_NOTES) NOTERS[test](first, second);
}

/** @returns {string[][]} What was noted since the last call. */
function takeCompares() {
  const taken = [...entries.values()].slice(0, MAX_ENTRIES);
  entries.clear();
  numbers = notes = 0;
  return taken;
}

module.exports = { TEST, notePath, noteTest, takeCompares };
