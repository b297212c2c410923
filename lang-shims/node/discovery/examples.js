// Example arguments, from calls in tests, READMEs and comments, and from default values.
'use strict';

const channel = require('../channel');
const { parseExpression } = require('../internals');

/** @typedef {(string | undefined)[]} Example The arguments that are literal text, by position. */

const CALL = /([\w$]+)\((?=[^()'"`\n]{0,80}['"`])/g;
const MAX_CALL = 600;
const MAX_SEED = 300;
const MAX_EXAMPLES = 6;

/**
 * @param {any} node
 * @returns {string | undefined} The text of a literal, or of the default value in a signature.
 */
function seedOf(node) {
  const { value, quasis } = node.type === 'AssignmentExpression' ? node.right : node;
  const text = quasis?.length === 1 ? quasis[0].value.cooked : value;
  return typeof text === 'string' && text !== '' && text.length <= MAX_SEED ? text : undefined;
}

/**
 * Trials run the examples, and no input may name a host that exists. The runner has the rule.
 * @param {Example[]} examples
 * @returns {Example[]}
 */
function withoutHosts(examples) {
  if (examples.length === 0) return [];
  channel.send({ type: 'examples', examples });
  /** @type {(string | null)[][]} */
  const answer = channel.receive()?.header.examples ?? [];
  return answer.map((texts) => texts.map((text) => text ?? undefined));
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
        const calls = this.#calls.get(name.toLowerCase()) ?? [];
        calls.push(text.slice(index, index + MAX_CALL));
        this.#calls.set(name.toLowerCase(), calls);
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
    const shown = withoutHosts(all.filter((args) => args.some(Boolean)));
    const distinct = new Map(shown.map((args) => [`${args}`, args]));
    return [...distinct.values()].slice(0, MAX_EXAMPLES);
  }
}

module.exports = { Examples };
