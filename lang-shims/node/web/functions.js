// What the inspector knows of a function: where it is, and the functions that it holds.
'use strict';

const { fileURLToPath } = require('node:url');
const { inspect, scriptUrls } = require('../hooks/code');

// The inspector and this code can only hand each other objects through a global.
const SUBJECT = 'nyx-dyn.subject';
const SHARED = `globalThis[Symbol.for('${SUBJECT}')]`;
const [shared, key] = [/** @type {any} */ (globalThis), Symbol.for(SUBJECT)];

/** @param {string} objectId */
const propertiesOf = (objectId) =>
  inspect('Runtime.getProperties', { objectId, ownProperties: true });

/** @type {(properties: any[] | undefined, name: string) => any} */
const valueIn = (properties, name) => properties?.find((each) => each.name === name)?.value;

/**
 * @param {any} remote One of the inspector's descriptions of a value.
 * @returns {unknown}
 */
function valueOf(remote) {
  if (!remote?.objectId) return remote?.value;
  const functionDeclaration = `function () { ${SHARED} = this; }`;
  inspect('Runtime.callFunctionOn', { objectId: remote.objectId, functionDeclaration });
  const value = shared[key];
  delete shared[key];
  return value;
}

/** @type {(value: unknown) => Function | undefined} */
const asFunction = (value) => (typeof value === 'function' ? value : undefined);

class Inspected {
  #internals;

  /** @type {any[][] | undefined} */
  #scopes;

  /** @param {Function} fn */
  constructor(fn) {
    shared[key] = fn;
    /** @type {string | undefined} Nothing where there is no inspector. */
    this.objectId = inspect('Runtime.evaluate', { expression: SHARED })?.result.objectId;
    delete shared[key];
    this.#internals = this.objectId && propertiesOf(this.objectId).internalProperties;
    /** @type {{scriptId: string, lineNumber: number, columnNumber: number} | undefined} */
    this.place = valueIn(this.#internals, '[[FunctionLocation]]')?.value;
    const url = scriptUrls.get(this.place?.scriptId ?? '') ?? '';
    this.file = url.startsWith('file:') ? fileURLToPath(url) : url;
  }

  /** The function behind a bound one or a proxy. */
  target() {
    const internals = this.#internals;
    const remote = valueIn(internals, '[[TargetFunction]]') ?? valueIn(internals, '[[Target]]');
    return asFunction(valueOf(remote));
  }

  /**
   * @param {string} name
   * @param {number} [depth] How many of the scopes around it to look in.
   * @returns {unknown} What that variable holds.
   */
  enclosed(name, depth) {
    if (!this.#scopes) {
      const list = valueIn(this.#internals, '[[Scopes]]');
      this.#scopes = /** @type {any[]} */ (list ? propertiesOf(list.objectId).result : [])
        .filter(({ value }) => value?.objectId && value.description !== 'Global')
        .map(({ value }) => propertiesOf(value.objectId).result);
    }
    return valueOf(
      this.#scopes
        .slice(0, depth)
        .map((scope) => valueIn(scope, name))
        .find(Boolean),
    );
  }
}

/** @type {WeakMap<Function, Inspected>} */
const known = new WeakMap();

/** @param {Function} fn */
function inspected(fn) {
  const found = known.get(fn) ?? new Inspected(fn);
  known.set(fn, found);
  return found;
}

module.exports = { asFunction, inspected };
