// The paths and methods that a handler with no route table tests for, in its own source and in
// that of the project's functions and tables which it names.
'use strict';

const { existsSync } = require('node:fs');
const { Module } = require('node:module');
const { isProxy, isRegExp } = require('node:util').types;
const { isOwn } = require('../stack');
const { sourceText } = require('../target/signature');
const { inspected } = require('./functions');
const { constantsOf } = require('./handlers');

const MAX_VALUES = 500;
const PATH = /^(?:[A-Z]+ )?(\/[\w./:-]+)$/;
const PATTERN = /\/(\^\\\/(?:\\.|\[[^\]\n]*\]|[^/\\\n])+)\/[a-z]*/g;
const NAME = /(?<![\w$.])[\w$]+/g;
const RARER_METHODS = ['PUT', 'PATCH', 'DELETE'];

/**
 * @param {Function} middleware A package's.
 * @returns {string[]} The paths among its settings, if it holds a function of the project's too.
 */
function pathsHeldBy(middleware) {
  /** @type {Set<any>} */
  const values = new Set([middleware]);
  /** @param {unknown} value */
  const add = (value) => values.size < MAX_VALUES && !isProxy(value) && values.add(value);
  let holdsOwnCode = false;
  for (const value of values) {
    if (typeof value === 'function') {
      if (Object.hasOwn(value, 'mountpath')) continue; // An application has its own routes.
      const held = inspected(value);
      if (held.file[0] !== '/') continue;
      if (isOwn([held.file, 0, ''])) holdsOwnCode = true;
      else for (const name of new Set(sourceText(value).match(NAME))) add(held.enclosed(name, 1));
    } else if (value instanceof Map) [...value].flat().forEach(add);
    if (Object(value) !== value || ArrayBuffer.isView(value) || value instanceof Module) continue;
    Object.values(Object.getOwnPropertyDescriptors(value)).forEach((each) => add(each.value));
  }
  const texts = holdsOwnCode ? [...values].filter((value) => typeof value === 'string') : [];
  /** @param {string} text */
  const isFile = (text) => text.startsWith(`${process.cwd()}/`) || existsSync(text);
  return texts.filter((text) => /^(\/[a-z][\w-]*)+$/i.test(text) && !isFile(text));
}

/**
 * @param {Function} handler
 * @returns {{texts: string[], patterns: string[]}} Strings, and sources of regular expressions.
 */
function wordsOf(handler) {
  /** @type {Set<any>} */
  const values = new Set([handler]);
  /** @type {{texts: string[], patterns: string[]}} */
  const found = { texts: [], patterns: [] };
  /** @param {unknown} value */
  const add = (value) => values.size < MAX_VALUES && !isProxy(value) && values.add(value);
  for (const value of values) {
    if (typeof value === 'string') found.texts.push(value);
    else if (isRegExp(value)) found.patterns.push(value.source);
    else if (typeof value === 'function') {
      const { file } = inspected(value);
      if (file[0] !== '/' || !isOwn([file, 0, ''])) continue;
      const source = sourceText(value);
      found.texts.push(...constantsOf([value]));
      found.patterns.push(...[...source.matchAll(PATTERN)].map((match) => match[1]));
      const names = new Set(source.match(NAME));
      for (const name of names) add(inspected(value).enclosed(name));
    } else if (value instanceof Map) [...value].flat().forEach(add);
    else if (
      Array.isArray(value) ||
      (value && [Object.prototype, null].includes(Object.getPrototypeOf(value)))
    ) {
      for (const [key, property] of Object.entries(Object.getOwnPropertyDescriptors(value))) {
        found.texts.push(key);
        add(property.value);
      }
    }
  }
  return found;
}

/**
 * @param {string[]} texts
 * @returns {string[]} For a handler that gets every method: the usual two, and those it names.
 */
const methodsIn = (texts) => [
  'GET',
  'POST',
  ...RARER_METHODS.filter((method) => texts.some((text) => text.split(' ')[0] === method)),
];

/**
 * @param {Function} handler
 * @returns {{paths: (string | RegExp)[], methods: string[]}}
 */
function guessRoutes(handler) {
  const { texts, patterns } = wordsOf(handler);
  const paths = texts.flatMap((text) => PATH.exec(text)?.[1].replace(/\/$/, '/*') ?? []);
  const anchored = [...new Set(patterns)].filter((source) => source.startsWith('^\\/'));
  return {
    paths: [...new Set(paths), ...anchored.map((source) => new RegExp(source))],
    methods: methodsIn(texts),
  };
}

module.exports = { guessRoutes, methodsIn, pathsHeldBy };
