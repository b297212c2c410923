// Lists the functions that a loaded module offers: nested exports, and the methods of its classes
// and of the objects that its factories make.
'use strict';

const { isProxy } = require('node:util').types;
const { originalOf } = require('../hooks/wrap');
const { homeOf } = require('../stack');
const { kindByName, parametersOf, sourceText } = require('../target/signature');
const { locate } = require('../web/handlers');

/**
 * @typedef {object} Subject
 * @property {string} callee An expression over `lib`, with `new` where it is a constructor.
 * @property {string} name
 * @property {string[]} aliases What examples may call it.
 * @property {string} [path] What an `entry` would call it.
 * @property {string} id The same for one function, however it was come by.
 * @property {string} file
 * @property {number} line
 * @property {number} size Of its source, which tells it from another on the same line.
 * @property {boolean} handler It takes a web request.
 * @property {boolean} takesInput
 * @property {boolean} [made] It belongs to what another call returned.
 */

const MAX_DEPTH = 3;
const MAX_MEMBERS = 1000;
const HIDDEN =
  /^(_.+|constructor|prototype|caller|callee|arguments|super_|then|toString|valueOf|toJSON|\d+)$/;
const IDENTIFIER = /^[A-Za-z_$][\w$]*$/;
const HANDLER = /^_?(req(uest)?,_?(res|response|reply)\b|ctx(,next)?$|err(or)?,req)/;

/** @type {WeakMap<Function, string>} */
const ids = new WeakMap();
let count = 0;

/** @param {string} text */
const quote = (text) => (/^[ !#-&(-[\]-~]*$/.test(text) ? `'${text}'` : JSON.stringify(text));

/** @param {string} key */
const access = (key) => (IDENTIFIER.test(key) ? `.${key}` : `[${quote(key)}]`);

/** @param {any} fn */
function isConstructor(fn) {
  if (/^class\b/.test(sourceText(fn))) return true;
  const usesThis = /\bthis\b/.test(sourceText(fn));
  const methods = Object.getOwnPropertyNames(fn.prototype ?? {}).length > 1;
  return Boolean(fn.prototype) && (methods || usesThis) && /^[A-Z]/.test(fn.name);
}

/**
 * @param {unknown} value
 * @param {string | undefined} home
 */
function isOwnFunction(value, home) {
  const file = typeof value === 'function' && locate(value).file;
  return Boolean(file) && homeOf(`${file}`) === home;
}

/**
 * @param {any} owner
 * @param {string | undefined} home The installed package that is being listed.
 * @param {boolean} [plainly] No getter is run.
 * @returns {Map<string, any>} Its public members, with those inherited from that package's classes.
 */
function membersOf(owner, home, plainly = false) {
  const members = new Map();
  for (let at = owner; at && at !== Object.prototype && at !== Function.prototype;) {
    for (const key of Object.getOwnPropertyNames(at).slice(0, MAX_MEMBERS)) {
      const { value, get } = Object.getOwnPropertyDescriptor(at, key) ?? {};
      if (HIDDEN.test(key) || members.has(key)) continue;
      // Compilers export through getters that only fetch. Others may start work.
      const fetches = at === owner && get && !/\(\)[^]*\w\(|native/.test(sourceText(get));
      const isLazy = at === owner && get && /\brequire\(/.test(sourceText(get));
      try {
        const member = (fetches || isLazy) && !plainly ? owner[key] : value;
        if (Object(member) === member && (at === owner || isOwnFunction(member, home)))
          members.set(key, member);
      } catch {
        // An export that cannot be read cannot be called.
      }
    }
    at = Object.getPrototypeOf(at);
  }
  return members;
}

/**
 * @param {Function} fn
 * @param {string} expression
 * @param {string[]} steps
 * @returns {Subject}
 */
function subjectOf(fn, expression, steps) {
  if (!ids.has(fn)) ids.set(fn, `${process.pid}.${count++}`);
  const { file, line } = locate(originalOf(fn));
  const shapes = parametersOf(fn);
  const key = steps.at(-1);
  const plain = steps.every((step) => IDENTIFIER.test(step));
  const created = expression.includes('(') ? `new (${expression})` : `new ${expression}`;
  return {
    callee: isConstructor(fn) ? created : expression,
    name: steps.join('.') || 'default',
    aliases: key ? [key] : [fn.name].filter(Boolean),
    path: plain ? steps.join('.') || 'default' : undefined,
    id: ids.get(fn) ?? '',
    file,
    line,
    size: sourceText(fn).length,
    handler: HANDLER.test(`${shapes.map(({ name }) => name)}`),
    takesInput:
      shapes.some((shape) => (shape.kind ?? kindByName(shape)) !== 'function') ||
      /\barguments\b|\[native code/.test(sourceText(fn)),
  };
}

/** @param {any} value A framework's application or router, whose methods are not the project's. */
const isApplication = (value) =>
  'use' in value && ('listen' in value || 'handle' in value) && !isProxy(value);

/**
 * @param {any} root
 * @param {string} expression What gives `root`.
 * @param {string | undefined} home
 * @param {number} [depth]
 * @returns {{subjects: Subject[], cut?: string}} `cut` says which bound left a function out.
 */
function subjectsIn(root, expression, home, depth = MAX_DEPTH) {
  const subjects = [];
  const seen = new Set();
  /** @type {[unknown, string][]} */
  const beyond = [];
  /** @type {[any, string, string[]][]} */
  const queue = Object(root) === root ? [[root, expression, []]] : [];
  for (const [value, source, steps] of queue) {
    if (seen.has(value) || ArrayBuffer.isView(value) || (!home && isApplication(value))) continue;
    seen.add(value);
    // Methods are for instances, even where their prototype is exported under a name.
    if (Object.getOwnPropertyDescriptor(value, 'constructor')?.value?.prototype === value) continue;
    if (typeof value === 'function') subjects.push(subjectOf(value, source, steps));
    const isFull = seen.size > MAX_MEMBERS;
    for (const [key, member] of membersOf(value, home, isFull || steps.length === depth)) {
      if (isFull || steps.length === depth) beyond.push([member, [...steps, key].join('.')]);
      else queue.push([member, source + access(key), [...steps, key]]);
    }
  }
  const left = beyond.find(([member]) => !seen.has(member) && isOwnFunction(member, home));
  return { subjects, cut: left && `${left[1]} lies too deep among its exports` };
}

module.exports = { IDENTIFIER, access, membersOf, quote, subjectsIn };
