// Example arguments, from calls in tests, READMEs and comments, and from default values.
'use strict';

const { parseExpression } = require('../internals');
const { append } = require('./graph');

/** @typedef {(string | undefined)[]} Example The arguments that are literal text, by position. */

const CALL = /([\w$]+)\((?=[^()'"`\n]{0,80}['"`])/g;
const MAX_CALL = 600;
const MAX_SEED = 300;
const MAX_EXAMPLES = 6;

/** @type {[RegExp, string][]} No input may name a host that exists. */
const HOSTS = [
  [/(^\/\/|\b[a-z][\w+.-]*:\/\/)[^\s/?#'"]+/gi, '$1example.test'],
  [/@[\w-]+(\.[\w-]+)*\.[a-z]{2,}\b/gi, '@example.test'],
  [
    /\b([\w-]+\.)+(com|org|net|io|dev|gov|edu|co|app|cloud|info|local|internal|[a-z]{2}(?=:\d))\b/gi,
    'example.test',
  ],
  [/\b\d{1,3}(\.\d{1,3}){3}\b/g, '127.0.0.1'],
  [/\b[\da-f]{1,4}(:[\da-f]{1,4})*::[\da-f:]*(?!\w)|\b([\da-f]{1,4}:){7}[\da-f]{1,4}\b/gi, '::1'],
];

/**
 * @param {any} node
 * @returns {string | undefined} The text of a literal, or of the default value in a signature.
 */
function seedOf(node) {
  const { value, quasis } = node.type === 'AssignmentExpression' ? node.right : node;
  const text = quasis?.length === 1 ? quasis[0].value.cooked : value;
  if (typeof text !== 'string' || text === '' || text.length > MAX_SEED) return undefined;
  return HOSTS.reduce((seed, [host, stand]) => seed.replace(host, stand), text);
}

/**
 * @param {string} text
 * @returns {any[]} The arguments of the call that it starts with. Prose may follow it.
 */
function argumentsIn(text) {
  let end = 0;
  for (let tries = 0; tries < 8 && (end = text.indexOf(')', end) + 1); tries++) {
    const call = parseExpression(text.slice(0, end));
    if (call?.arguments) return call.arguments;
  }
  return [];
}

class Examples {
  /** @type {Map<string, string[]>} Text that starts with a call, by the name that is called. */
  #calls = new Map();

  /** @param {string[]} texts */
  constructor(texts) {
    for (const text of texts) {
      for (const { index = 0, 1: name } of text.matchAll(CALL)) {
        append(this.#calls, name.toLowerCase(), text.slice(index, index + MAX_CALL));
      }
    }
  }

  /**
   * @param {string[]} names What a function may be called.
   * @returns {Example[]}
   */
  of(names) {
    const calls = names.flatMap((name) => this.#calls.get(name.toLowerCase()) ?? []);
    const all = calls.slice(0, 5 * MAX_EXAMPLES).map((call) => argumentsIn(call).map(seedOf));
    const distinct = new Map(all.filter((args) => args.some(Boolean)).map((a) => [`${a}`, a]));
    return [...distinct.values()].slice(0, MAX_EXAMPLES);
  }
}

module.exports = { Examples };
