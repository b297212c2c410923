// Watches which inputs an application asks for while it serves a learning request. Objects such
// as `req.query` are handed out behind proxies, which change no value.
'use strict';

const querystring = require('node:querystring');
const { Url } = /** @type {any} */ (require('node:url'));
const { callSites, framesOf, isOwn, sourceOf } = require('../stack');
const { after } = require('./framework');

/** @typedef {import('../target/signature').Shape} Shape */
/**
 * @typedef {object} Lesson
 * @property {Map<string, [place: string, name: string]>} reads
 * @property {string[]} bodies The places that the fields of the body can come from.
 * @property {string} body The request's body as text.
 * @property {Shape[]} shapes What the handlers' source says about the body.
 * @property {{name: string, value: string}[]} leaves The strings that were read from the body.
 * @property {boolean} raw The application read the body's stream itself.
 */

/** The runner has to set these itself, and a browser lets no one choose them. */
const FIXED_HEADERS = /^(host|connection|content-(length|type|encoding)|transfer-encoding|expect)$/;
const NOT_A_NAME = /^(then|toJSON|inspect|nodeType|__\w+|_is\w+|\$\$\w+)$/;

/** How far below the application's own code a read may be, as through `ctx.get`. */
const HEADER_DEPTH = 3;
/** The same for a library that goes through all the names, such as a merge. */
const LISTING_DEPTH = 8;

/** @type {Lesson | undefined} */
let lesson;

/** @type {WeakSet<object>} */
const spies = new WeakSet();

/** @type {(place: string, name: string) => void} */
const note = (place, name) => void lesson?.reads.set(`${place} ${name}`, [place, name]);

/**
 * @param {number} depth
 * @returns {import('../stack').Frame | undefined} The application's frame, if it is that near.
 */
const ownCaller = (depth) => framesOf(callSites(ownCaller)).slice(0, depth).find(isOwn);

/**
 * @param {Shape} shape
 * @param {string} name
 * @returns {string[]} The dotted names of the innermost fields that the source reads.
 */
function namesIn(shape, name) {
  const fields = [...shape.fields].filter(
    ([key, field]) => field.kind !== 'function' && !(key in Object('')),
  );
  if (shape.kind === 'list') return [`${name}.0`];
  if (fields.length === 0 || shape.kind === 'text') return [name];
  return fields.flatMap(([key, field]) => namesIn(field, `${name}.${key}`));
}

/** @param {string[]} steps A field of the body, or with none, all of it. */
function noteField(steps) {
  const { bodies = [], shapes = [] } = lesson ?? {};
  if (bodies.includes('form') && steps.length < 2) note('form', steps[0] ?? '*');
  if (!bodies.includes('json')) return;
  // A check of the field's type can keep the code from ever reading what is inside it.
  const fields = shapes.flatMap(
    (shape) => (steps.length === 1 && shape.fields.get(steps[0])) || [],
  );
  const inner = fields
    .flatMap((field) => namesIn(field, steps[0]))
    .filter((name) => name !== steps[0]);
  for (const name of inner.length > 0 ? inner : [steps.join('.')]) note('json', name);
}

/**
 * @param {any} object
 * @param {(name: string, value: unknown) => unknown} read Gives the value to hand out.
 * @param {() => void} list
 */
function spy(object, read, list) {
  if (!lesson || typeof object !== 'object' || object === null || spies.has(object)) return object;
  const isList = Array.isArray(object);
  const isName = (/** @type {string | symbol} */ key) =>
    typeof key === 'string' &&
    (isList ? /^\d+$/.test(key) : !(key in Object.prototype) && !NOT_A_NAME.test(key));
  const prototype = Object.getPrototypeOf(object);
  // Objects with private state, such as a Map or a Buffer, do not work behind a proxy.
  if (!isList && prototype && Object.prototype.toString.call(object) !== '[object Object]')
    return object;
  /** @type {<T>(key: any, result: T) => T} */
  const asked = (key, result) => (isName(key) && read(key, undefined), result);
  const proxy = new Proxy(object, {
    get(target, key) {
      const value = target[key];
      const given = isName(key) ? read(String(key), value) : value;
      return Object.isFrozen(target) ? value : given;
    },
    has: (target, key) => asked(key, key in target),
    getOwnPropertyDescriptor: (target, key) =>
      key in target ? Reflect.getOwnPropertyDescriptor(target, key) : asked(key, undefined),
    ownKeys: (target) => (list(), Reflect.ownKeys(target)),
  });
  spies.add(proxy);
  return proxy;
}

/**
 * @param {string} place
 * @param {number} listingDepth
 * @returns {(object: any) => any}
 */
const flat = (place, listingDepth) => (object) =>
  spy(
    object,
    (name, value) => (note(place, name), value),
    () => ownCaller(listingDepth) && note(place, '*'),
  );

/** @param {any} headers */
const spyOnHeaders = (headers) =>
  spy(
    headers,
    (name, value) => {
      if (name === 'cookie') return (ownCaller(1) && note('cookie', '*'), value);
      if (!FIXED_HEADERS.test(name) && ownCaller(HEADER_DEPTH)) note('header', name);
      return value;
    },
    () => ownCaller(1) && note('header', '*'),
  );

/**
 * @param {any} body
 * @param {string[]} [steps]
 * @returns {any}
 */
function spyOnBody(body, steps = []) {
  if (steps.length === 0 && (typeof body === 'string' || Buffer.isBuffer(body))) {
    if (ownCaller(LISTING_DEPTH)) noteRaw();
    return body;
  }
  return spy(
    body,
    (name, value) => {
      const inner = [...steps, name];
      if (typeof value === 'object' && value !== null) return spyOnBody(value, inner);
      noteField(inner);
      if (typeof value === 'string') lesson?.leaves.push({ name: inner.join('.'), value });
      return value;
    },
    () => ownCaller(LISTING_DEPTH) && noteField(steps),
  );
}

function noteRaw() {
  note('body', '');
  if (lesson) lesson.raw = true;
}

/** @param {any} files */
function spyOnFiles(files) {
  if (!files && ownCaller(1)) note('file', 'file');
  return Array.isArray(files) ? files : flat('file', 0)(files);
}

/** @type {Record<string, (value: any) => any>} By the property of a request. */
const SPIES = {
  query: flat('query', LISTING_DEPTH),
  cookies: flat('cookie', 1),
  headers: spyOnHeaders,
  body: spyOnBody,
  files: spyOnFiles,
};

/**
 * Watch properties of a request, whether they are set later or come from its prototype.
 * @param {any} request
 * @param {string[]} names Keys of SPIES.
 */
function watch(request, names) {
  for (const name of lesson ? names : []) {
    let own = Object.hasOwn(request, name) ? { value: request[name] } : undefined;
    // A framework may change the prototype as the request goes along.
    const inherited = () => Object.getPrototypeOf(request);
    Object.defineProperty(request, name, {
      configurable: true,
      enumerable: Boolean(own),
      get: () => SPIES[name](own ? own.value : Reflect.get(inherited(), name, request)),
      set(value) {
        own = { value };
      },
    });
  }
}

/**
 * Note what the application's own code asks a method for.
 * @param {any} owner
 * @param {string | symbol} method
 * @param {(self: any, first: any) => void} asked
 */
function watchMethod(owner, method, asked) {
  const original = owner[method];
  /** @type {(this: unknown, ...args: unknown[]) => unknown} */
  const value = function (...args) {
    if (lesson && ownCaller(1)) asked(this, args[0]);
    return Reflect.apply(original, this, args);
  };
  Object.defineProperty(owner, method, { value, writable: true, configurable: true });
}

/** @param {import('node:http').IncomingMessage} request */
function watchMessage(request) {
  if (!lesson) return;
  watch(request, ['headers']);
  watchMethod(
    request,
    'on',
    (_self, event) => /^(data|readable)$/.test(String(event)) && noteRaw(),
  );
  watchMethod(request, Symbol.asyncIterator, noteRaw);
  watchMethod(request, 'pipe', noteRaw);
}

/**
 * A field that the runner filled with text shows that it should have been an object or a list
 * when the application asks that text for a property that strings lack.
 * @param {string} key
 * @param {unknown} text
 */
function onMissingProperty(key, text) {
  const leaves = lesson?.leaves.filter(({ value }) => value === text) ?? [];
  const frame = leaves.length > 0 && !NOT_A_NAME.test(key) && ownCaller(1);
  if (!frame) return;
  const line = sourceOf(frame[0]).split('\n')[frame[1] - 1] ?? '';
  const named = leaves.findLast(({ name }) => {
    const last = name.split('.').at(-1);
    return line.includes(`${last}.${key}`) || line.includes(`${last}?.${key}`);
  });
  const { name } = named ?? leaves[leaves.length - 1];
  noteField([...name.split('.'), key in Array.prototype ? '0' : key]);
}

const STRING_PARENT = new Proxy(Object.create(Object.prototype), {
  get(target, key, receiver) {
    if (typeof key === 'string' && !(key in target)) onMissingProperty(key, receiver);
    return Reflect.get(target, key, receiver);
  },
});

/** Watch the parsers that an application without a framework calls itself. */
function install() {
  /** @type {(name: unknown) => void} */
  const noteParameter = (name) => {
    if (lesson?.raw) note('form', `${name}`);
    note('query', `${name}`);
  };
  const parameters = URLSearchParams.prototype;
  for (const method of ['get', 'getAll', 'has']) {
    watchMethod(parameters, method, (_self, name) => noteParameter(name));
  }
  for (const method of ['entries', 'keys', 'values', 'forEach', Symbol.iterator]) {
    watchMethod(parameters, method, () => noteParameter('*'));
  }

  /** @type {(parsed: any) => any} */
  const spyOnParameters = (parsed) =>
    lesson && ownCaller(1)
      ? spy(
          parsed,
          (name, value) => (noteParameter(name), value),
          () => noteParameter('*'),
        )
      : parsed;
  const { parse: parseQuery } = querystring;
  querystring.parse = (...args) => spyOnParameters(parseQuery(...args));
  // Where a URL has no query, url.parse does not call querystring.
  after(Url.prototype, 'parse', (_result, _args, url) => (url.query = spyOnParameters(url.query)));

  const { parse: parseJson } = JSON;
  JSON.parse = function parse(text, reviver) {
    const parsed = parseJson(text, reviver);
    if (!lesson?.raw || `${text}` !== lesson.body || !ownCaller(1)) return parsed;
    lesson.bodies = ['json'];
    return spyOnBody(parsed);
  };
}

/** @param {Pick<Lesson, 'bodies' | 'body' | 'shapes'>} request */
function begin(request) {
  lesson = { ...request, reads: new Map(), leaves: [], raw: false };
  if (request.body.length > 2) Object.setPrototypeOf(String.prototype, STRING_PARENT);
}

/** @returns {[place: string, name: string][] | undefined} Nothing unless a lesson had begun. */
function end() {
  if (!lesson) return undefined;
  const reads = [...lesson.reads.values()];
  lesson = undefined;
  Object.setPrototypeOf(String.prototype, Object.prototype);
  // A field with fields of its own is not an input.
  const isParent = (/** @type {string} */ name) =>
    reads.some(([place, other]) => place === 'json' && other.startsWith(`${name}.`));
  return reads.filter(([place, name]) => place !== 'json' || !isParent(name));
}

const isWatching = () => lesson !== undefined;

module.exports = { begin, end, install, isWatching, note, watch, watchMessage, watchMethod };
