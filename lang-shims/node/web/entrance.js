// Tells whether a route's own handler began to run.
'use strict';

const { OWN_SCRIPT, inspect } = require('../hooks/code');
const { isOwn } = require('../stack');
const { layersUnder } = require('./decorators');
const { inspected } = require('./functions');

const ENTERED = 'nyx-dyn.entered';

/** @type {Set<Function | string>} The doors that the current request has passed. */
const passed = new Set();
Object.defineProperty(globalThis, Symbol.for(ENTERED), { value: passed });

/** @type {WeakMap<Function, Function>} */
const behindDoor = new WeakMap();

/** @type {Set<string>} The places that have a breakpoint. */
const breakpoints = new Set();

/**
 * For an adapter to put in the place of a handler. It costs far less than a breakpoint.
 * @template {Function} T
 * @param {T} handler
 * @returns {T}
 */
function withDoor(handler) {
  if (typeof handler !== 'function' || behindDoor.has(handler)) return handler;
  const door = new Proxy(handler, {
    apply: (target, self, args) => (passed.add(door), Reflect.apply(target, self, args)),
  });
  behindDoor.set(door, handler);
  return door;
}

/** @type {(fn: Function) => Function} */
const withoutDoor = (fn) => behindDoor.get(fn) ?? fn;

/**
 * A decorator keeps its function in a closure, where only a breakpoint can watch it. Its condition
 * notes the call and never holds, so nothing pauses.
 * @param {Function} fn
 * @returns {string | undefined}
 */
function breakAt(fn) {
  const { objectId, place } = inspected(fn);
  if (!place) return undefined;
  const door = `${place.scriptId}:${place.lineNumber}:${place.columnNumber}`;
  const note = `void globalThis[Symbol.for('${ENTERED}')].add('${door}')`;
  const condition = `${note}\n//# sourceURL=${OWN_SCRIPT}`;
  if (
    !breakpoints.has(door) &&
    !inspect('Debugger.setBreakpointOnFunctionCall', { objectId, condition })
  )
    return undefined;
  breakpoints.add(door);
  return door;
}

/**
 * @param {Function} outer What the framework calls.
 * @returns {() => boolean | undefined} Whether the current request got to the handler under it.
 */
function watchHandler(outer) {
  const layers = layersUnder(withoutDoor(outer)).filter((fn) => inspected(fn).place);
  const own = layers.findLast((fn) => isOwn([inspected(fn).file, 0, '']));
  const isBare = behindDoor.has(outer) && (!own || own === layers[0]);
  const door = isBare ? outer : layers.length > 0 && breakAt(own ?? layers[0]);
  if (!door) return () => undefined;
  // A package's handler may do the work, or refuse the request before it calls the project's.
  return own ? () => passed.has(door) : () => (passed.has(door) ? undefined : false);
}

/** @returns {false | undefined} For a request that fits no route that is known. */
const enteredAny = () => (passed.size > 0 ? undefined : false);

/** @type {(door: Function) => boolean} Whether the current request got there and no further. */
const endedAt = (door) => [...passed].at(-1) === door;

const forgetDoors = () => passed.clear();

module.exports = { endedAt, enteredAny, forgetDoors, watchHandler, withDoor, withoutDoor };
