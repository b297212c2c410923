// Finds writes to built-in prototypes by comparing them with a snapshot after each input, so
// nothing stands in the way of the call itself.
'use strict';

const { toText } = require('../helper/nyx-probe');
const recorder = require('../recorder');
const { callSites, callerOf } = require('../stack');

/** @typedef {import('../stack').Frame} Frame */
/** @typedef {{name: string, object: any, saved: Map<PropertyKey, PropertyDescriptor>}} Watched */
/**
 * @typedef {object} Write
 * @property {string} name
 * @property {any} object
 * @property {PropertyKey} key
 * @property {string} value
 * @property {Frame[]} stack
 * @property {boolean} [evaluated] It was made by code from a string, not from a file.
 */

// A polluted prototype can break any method, so the ones needed to mend it are kept here.
const { defineProperty, deleteProperty, getOwnPropertyDescriptor, ownKeys } = Reflect;
const { is, setPrototypeOf } = Object;

const CONSTRUCTORS = [
  ...[Object, Array, Function, String, Number, Boolean, Symbol, BigInt, RegExp, Date, Error],
  ...[Promise, Map, Set, WeakMap, WeakSet, ArrayBuffer, Uint8Array],
  ...[async () => {}, function* () {}].map((sample) => sample.constructor),
];

/** @type {Watched[]} */
let watched = [];

/**
 * A descriptor that inherits nothing, such as a polluted `get` or `value`.
 * @param {object} object
 * @param {PropertyKey} key
 * @returns {PropertyDescriptor | undefined}
 */
function describe(object, key) {
  const property = getOwnPropertyDescriptor(object, key);
  return property && setPrototypeOf(property, null);
}

/** Take the prototypes as they are now for the clean state. */
function snapshot() {
  watched = CONSTRUCTORS.map(({ name, prototype }) => ({
    name: `${name}.prototype`,
    object: prototype,
    saved: new Map(ownKeys(prototype).map((key) => [key, describe(prototype, key) ?? {}])),
  }));
}

/**
 * Whether an assignment added a key anywhere. It takes about a microsecond.
 * @returns {boolean}
 */
function gainedKey() {
  for (let i = 0; i < watched.length; i++) {
    for (const key in watched[i].object) {
      if (!watched[i].saved.has(key) && !watched[0].saved.has(key)) return true;
    }
  }
  return false;
}

/**
 * Note and undo the changes to one prototype.
 * @param {Watched} prototype
 * @param {Write[]} writes
 */
function mend({ name, object, saved }, writes) {
  const keys = ownKeys(object);
  for (let i = 0; i < keys.length; i++) {
    const key = keys[i];
    const before = saved.get(key);
    const now = /** @type {PropertyDescriptor} */ (describe(object, key));
    if (before && is(before.value, now.value) && before.get === now.get) continue;
    // Data cannot hold a function: this is a library, loaded late, that extends the prototype.
    if ((now.get || typeof now.value === 'function') && !recorder.holdsMarker(String(key))) {
      saved.set(key, now);
      continue;
    }
    if (before) defineProperty(object, key, before);
    else deleteProperty(object, key);
    writes[writes.length] = { name, object, key, value: now.value, stack: [] };
  }
  if (ownKeys(object).length < saved.size) {
    saved.forEach((property, key) => defineProperty(object, key, property));
  }
}

/**
 * Undo what the input wrote to the prototypes.
 * @param {boolean} thorough Also look for replaced and hidden properties, which is slower.
 * @returns {Write[]}
 */
function collect(thorough) {
  /** @type {Write[]} */
  const writes = [];
  if (!thorough && !gainedKey()) return writes;
  for (let i = 0; i < watched.length; i++) mend(watched[i], writes);
  for (const write of writes) write.value = toText(write.value);
  return writes;
}

/** @param {Write} write */
function isUndone({ object, key }) {
  const before = watched.find((prototype) => prototype.object === object)?.saved.get(key);
  const now = describe(object, key);
  return before ? is(before.value, now?.value) : now === undefined;
}

/**
 * Make the next assignment of `write`'s key to its prototype note its stack.
 * @param {Write} write
 * @returns {() => void} Removes the trap.
 */
function trap(write) {
  const { object, key } = write;
  const before = describe(object, key);
  /**
   * @this {object}
   * @param {unknown} value
   */
  function set(value) {
    if (this === object) {
      const sites = callSites(set);
      write.stack = recorder.stackOf(sites);
      write.evaluated = !callerOf(sites).startsWith('/');
    }
    const property = { value, writable: true, enumerable: true, configurable: true };
    defineProperty(this, key, setPrototypeOf(property, null));
  }
  const accessor = { get: () => before?.value, set, configurable: true };
  defineProperty(object, key, setPrototypeOf(accessor, null));
  return () => void (before ? defineProperty(object, key, before) : deleteProperty(object, key));
}

/**
 * Fill in the stack of each write by making the call again.
 * @param {Write[]} writes
 * @param {() => unknown} repeat
 */
async function locate(writes, repeat) {
  const removers = writes.map(trap);
  await repeat();
  for (let i = 0; i < removers.length; i++) removers[i]();
  collect(true);
}

/** @param {Write} write */
function report({ name, key, value, stack }) {
  recorder.write('prototype write', [name, String(key), value], stack);
}

module.exports = { collect, isUndone, locate, report, snapshot };
