// Keeps the shim working in a process whose target has replaced built-in functions. While the
// shim's code runs, the originals are put back; the target only ever sees its own.
'use strict';

const { compileFunction } = require('node:vm');

const { apply, defineProperty, deleteProperty, getOwnPropertyDescriptor, ownKeys } = Reflect;
const { getPrototypeOf, setPrototypeOf } = Object;

const GLOBALS = [
  ...['Object', 'Array', 'String', 'Number', 'Boolean', 'Function', 'RegExp', 'Symbol', 'Promise'],
  ...['Map', 'Set', 'WeakMap', 'WeakSet', 'WeakRef', 'Proxy', 'JSON', 'Reflect', 'Math', 'Date'],
];
/** Of these, the shim uses few of many functions. */
const ONLY = new Map(
  /** @type {[object, string[]][]} */ ([
    [globalThis, GLOBALS],
    [Math, ['max', 'min', 'ceil', 'floor']],
    [Date.prototype, []],
    [Buffer, ['from', 'concat', 'isBuffer', 'byteLength']],
    [Buffer.prototype, ['toString', 'write', 'indexOf']],
  ]),
);

/** @typedef {{owner: any, key: PropertyKey, original?: PropertyDescriptor}} Slot */

/** @type {Slot[]} */
let slots = [];

/** @type {{slot: Slot, replacement?: PropertyDescriptor}[]} What has been taken out for now. */
let removed = [];

let isIntact = () => true;

/** How many pieces of the shim's code are running, one inside another. */
let depth = 0;

/** @type {(owner: object, key: PropertyKey) => PropertyDescriptor | undefined} */
function describe(owner, key) {
  const property = getOwnPropertyDescriptor(owner, key);
  return property && setPrototypeOf(property, null);
}

/** @type {(slot: Slot, property?: PropertyDescriptor) => boolean} */
const put = ({ owner, key }, property) =>
  property ? defineProperty(owner, key, property) : deleteProperty(owner, key);

/** Take the built-ins as they are now, with the shim's own hooks, for the originals. */
function remember() {
  const named = GLOBALS.map((name) => Reflect.get(globalThis, name));
  const iterators = [[], new Map(), new Set()].map((each) => getPrototypeOf(each.values()));
  const owners = [...ONLY.keys(), ...named, ...named.map((each) => each.prototype), ...iterators];
  slots = [...new Set(owners.filter(Boolean))].flatMap((owner) =>
    (ONLY.get(owner) ?? ownKeys(owner))
      .map((key) => ({ owner, key, original: describe(owner, key) }))
      .filter(({ original }) => owner === globalThis || typeof original?.value === 'function'),
  );
  // One that is added changes what JSON.stringify writes.
  for (const { prototype } of [Object, Array]) slots.push({ owner: prototype, key: 'toJSON' });

  // A loop would look each key up afresh, at many times the cost.
  const tests = slots.map(({ key }, at) => {
    const member = typeof key === 'string' ? `.${key}` : `[slots[${at}].key]`;
    return `owners[${at}]${member} === values[${at}]`;
  });
  isIntact = compileFunction(`return () => ${tests.join('&&')}`, ['slots', 'owners', 'values'], {
    filename: __filename,
  })(
    slots,
    slots.map(({ owner }) => owner),
    slots.map(({ original }) => original?.value),
  );
}

function removeReplacements() {
  for (let at = 0; at < slots.length; at++) {
    const slot = slots[at];
    const replacement = describe(slot.owner, slot.key);
    if (replacement?.value === slot.original?.value && !replacement?.get) continue;
    // Data on a prototype is pollution, which has to stay until it has been reported.
    const isData = replacement && !replacement.get && typeof replacement.value !== 'function';
    if ((!isData || slot.owner === globalThis) && put(slot, slot.original)) {
      removed[removed.length] = { slot, replacement };
    }
  }
}

/** The shim's code is about to run. */
function shield() {
  if (depth++ === 0 && !isIntact()) removeReplacements();
}

/** The shim's code has ended. */
function unshield() {
  if (--depth > 0 || removed.length === 0) return;
  for (let at = 0; at < removed.length; at++) put(removed[at].slot, removed[at].replacement);
  removed = [];
}

/**
 * @template {Function} T
 * @param {T} fn Code of the shim's that may be called while the target runs.
 * @returns {T}
 */
function shielded(fn) {
  /** @this {unknown} */
  function guarded() {
    shield();
    try {
      return apply(fn, this, arguments);
    } finally {
      unshield();
    }
  }
  return /** @type {any} */ (guarded);
}

module.exports = { remember, shield, shielded, unshield };
