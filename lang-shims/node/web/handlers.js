// What can be told about a handler from the function itself: where it is, what it wraps, and
// the strings in its source.
'use strict';

const { fileURLToPath } = require('node:url');
const { inspect, scriptUrls } = require('../hooks/code');
const { isOwn } = require('../stack');
const { sourceText } = require('../target/signature');

/** @typedef {{fn: Function, file: string, line: number}} Handler */

const SUBJECT = 'nyx-dyn.subject';
const MAX_WRAPPERS = 3;
const MAX_WRAPPER_LENGTH = 500;
const MAX_CONSTANTS = 32;

/** The call by which a wrapper passes the request on, as in `fn(req, res, next)`. */
const FORWARDS =
  /(?<![\w$.]|function )([\w$]+)(?:\.apply|\.call)?\((?:this, *)?(?:\.\.\.\w+|arguments|args|req, *res|request, *reply|ctx)\b/g;
const STRING = /\/\/.*|\/\*[^]*?\*\/|(['"`])((?:\\.|(?!\1)[^\\])*)\1/g;

/** @type {Map<Function, Handler>} */
const known = new Map();

/** @param {string} objectId */
const propertiesOf = (objectId) =>
  inspect('Runtime.getProperties', { objectId, ownProperties: true });

/** @type {(properties: any[] | undefined, name: string) => any} */
const valueIn = (properties, name) => properties?.find((each) => each.name === name)?.value;

/**
 * @param {Function} fn
 * @param {any[]} internals
 * @returns {string | undefined} The inspector's id for the function that `fn` only passes on to.
 */
function wrappedBy(fn, internals) {
  const bound = valueIn(internals, '[[TargetFunction]]');
  const source = sourceText(fn);
  if (bound || source.length > MAX_WRAPPER_LENGTH) return bound?.objectId;
  const names = [...source.matchAll(FORWARDS)].filter(({ index }) => index > 6);
  const scopes = names.length === 1 && valueIn(internals, '[[Scopes]]');
  const scope = scopes && valueIn(propertiesOf(scopes.objectId).result, '0');
  if (!scope || scope.description === 'Global') return undefined;
  const inner = valueIn(propertiesOf(scope.objectId).result, names[0][1]);
  return inner?.type === 'function' ? inner.objectId : undefined;
}

/**
 * @param {Function} outer
 * @returns {Handler} The function that does the work. Its file is empty if that is unknown.
 */
function locate(outer) {
  const found = known.get(outer) ?? { fn: outer, file: '', line: 1 };
  if (known.has(outer)) return found;
  known.set(outer, found);

  // The inspector and this code can only hand each other objects through a global.
  const [shared, key] = [/** @type {any} */ (globalThis), Symbol.for(SUBJECT)];
  const expression = `globalThis[Symbol.for('${SUBJECT}')]`;
  shared[key] = outer;
  let objectId = inspect('Runtime.evaluate', { expression })?.result.objectId;
  for (let depth = 0; objectId && depth <= MAX_WRAPPERS; depth++) {
    const internals = propertiesOf(objectId).internalProperties;
    const place = valueIn(internals, '[[FunctionLocation]]')?.value;
    const url = scriptUrls.get(place?.scriptId) ?? '';
    const file = url.startsWith('file:') ? fileURLToPath(url) : url;
    const leavesOwnCode = found.file && isOwn([found.file, 0, '']) && !isOwn([file, 0, '']);
    if (file[0] === '/' && !leavesOwnCode) {
      Object.assign(found, { fn: shared[key], file, line: place.lineNumber + 1 });
    }
    objectId = wrappedBy(shared[key], internals);
    const functionDeclaration = `function () { ${expression} = this; }`;
    if (objectId) inspect('Runtime.callFunctionOn', { objectId, functionDeclaration });
  }
  delete shared[key];
  return found;
}

/**
 * @param {Function[]} functions
 * @returns {string[]} The short string literals in them.
 */
function constantsOf(functions) {
  const literals = functions.flatMap((fn) => [...sourceText(fn).matchAll(STRING)]);
  const texts = literals.map((match) => match[2] ?? '');
  const short = texts.filter((text) => /^[^\\\n]{1,64}$/.test(text) && !text.includes('${'));
  return [...new Set(short)].slice(0, MAX_CONSTANTS);
}

module.exports = { constantsOf, locate };
