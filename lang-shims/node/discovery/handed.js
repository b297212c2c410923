// The functions that a file hands to a package or a server, which then fills their parameters.
'use strict';

const { isBuiltin } = require('node:module');
const { eachChild } = require('../internals');
const { isFunction, isListener } = require('./outline');

/**
 * @typedef {object} Handed
 * @property {any} node A function or a name.
 * @property {string} method What it is given to.
 * @property {boolean} listens That surely waits for messages from outside.
 */

const SERVERS = /^(node:)?(net|tls|dgram|https?|http2)$/;

/**
 * @param {any} node
 * @param {(node: any, parent: any) => void} visit
 */
function walk(node, visit) {
  eachChild(node, (child) => {
    visit(child, node);
    walk(child, visit);
  });
}

/** @param {any} node */
function namesIn(node) {
  const names = new Set(node.type === 'Identifier' ? [node.name] : []);
  walk(node, (each) => each.type === 'Identifier' && names.add(each.name));
  return names;
}

/** @param {unknown} specifier */
const isFramework = (specifier) =>
  typeof specifier === 'string' &&
  (SERVERS.test(specifier) || !(/^[./#]/.test(specifier) || isBuiltin(specifier)));

/**
 * A platform imposes its signature: a message to look into, and a context that goes unused.
 * @param {any} node A function.
 */
function takesEvent({ params: [message, context], body }) {
  if (!message?.name || !context?.name || namesIn(body).has(context.name)) return false;
  let opened = body.object?.name === message.name;
  walk(body, (each) => (opened ||= each.object?.name === message.name));
  return opened;
}

/**
 * @param {any} node A function.
 * @returns {string[]} What it looks up in its parameters, as in `event.headers.host`.
 */
function fieldsRead({ params, body }) {
  /** @type {Map<string, string>} */
  const known = new Map();
  /** @type {(node: any) => string | undefined} */
  const pathOf = (node) => {
    if (node.type === 'Identifier') return known.get(node.name);
    if (node.type !== 'MemberExpression') {
      const inner = node.expression?.type ? node.expression : node.left;
      return /^(Chain|Logical)/.test(node.type) ? pathOf(inner) : undefined;
    }
    const owner = pathOf(node.object);
    return owner && `${owner}.${node.property.name ?? node.property.value}`;
  };
  /** @type {(pattern: any, path: string) => void} */
  const bind = (pattern, path) => {
    if (pattern?.type === 'Identifier') known.set(pattern.name, path);
    if (pattern?.type === 'AssignmentPattern') bind(pattern.left, path);
    for (const { key, value } of pattern?.properties ?? []) bind(value, `${path}.${key?.name}`);
  };
  for (const [index, param] of params.entries()) bind(param, index ? 'later' : 'parameter');
  const found = new Set();
  walk({ body }, (each) => {
    const path = each.type === 'VariableDeclarator' && each.init && pathOf(each.init);
    if (path) bind(each.id, path);
    found.add(each.type === 'MemberExpression' && pathOf(each));
  });
  // A message comes first. A later parameter with a whole body is a client's options.
  return [...found, ...known.values()].filter(
    (path) => path && path.includes('.') && path !== 'later.body',
  );
}

class Reader {
  /** @type {Handed[]} */
  handed = [];

  /** @type {Set<string>} Variables that hold a framework, or something that it made. */
  #foreign = new Set();

  /** @type {Set<any>} Calls whose result is dropped, as a wrapper's is not. */
  #statements = new Set();

  /**
   * @param {any} node
   * @returns {boolean}
   */
  #isForeign(node) {
    if (node.type === 'Identifier') return this.#foreign.has(node.name);
    if (node.callee?.name === 'require') return isFramework(node.arguments[0]?.value);
    if (node.type === 'ImportExpression') return isFramework(node.source.value);
    const inner = node.callee ?? node.object ?? node.argument ?? node.expression;
    return Boolean(inner?.type) && this.#isForeign(inner);
  }

  /**
   * @param {any} node An argument.
   * @returns {any[]} The functions and names in it.
   */
  #given(node) {
    if (isFunction(node))
      return node.params.length > 0 && !/^_?err/.test(node.params[0].name) ? [node] : [];
    if (node?.type === 'Identifier') return this.#foreign.has(node.name) ? [] : [node];
    const parts = node?.properties?.map((/** @type {any} */ each) => each.value) ?? node?.elements;
    return (parts ?? []).flatMap((/** @type {any} */ part) => this.#given(part));
  }

  /** @param {any} call */
  #call(call) {
    const method = call.callee.property?.name ?? call.callee.name ?? '';
    if (method in Array.prototype || method in Promise.prototype) return;
    const listens = isListener(call);
    const keeps = listens || call.type === 'NewExpression' || this.#statements.has(call);
    if (!keeps || !this.#isForeign(call.callee)) return;
    for (const node of call.arguments.flatMap((/** @type {any} */ each) => this.#given(each))) {
      this.handed.push({ node, method, listens });
    }
  }

  /** @param {any} node */
  visit(node) {
    const bound =
      node.type === 'VariableDeclarator'
        ? node.init && this.#isForeign(node.init) && node.id
        : undefined;
    if (bound) namesIn(bound).forEach((name) => this.#foreign.add(name));
    if (node.type === 'ImportDeclaration' && isFramework(node.source.value)) {
      for (const { local } of node.specifiers) this.#foreign.add(local.name);
    }
    if (node.type === 'ExpressionStatement') {
      this.#statements.add(node.expression.argument ?? node.expression);
    }
    if (node.callee) this.#call(node);
  }
}

/** @type {WeakMap<object, Handed[]>} */
const known = new WeakMap();

/** @param {import('./outline').Outline} outline */
function handedIn(outline) {
  if (!known.has(outline)) {
    const reader = new Reader();
    for (const node of outline.scopes.keys()) reader.visit(node);
    known.set(outline, reader.handed);
  }
  return known.get(outline) ?? [];
}

/**
 * @param {import('./outline').Unit} unit
 * @param {import('./facts').Facts} facts
 * @returns {{handler?: boolean, reads?: string[]}} The signs that it is filled from outside.
 */
function signsOf(unit, facts) {
  if (!unit.parent) return {};
  const isHanded = [...facts.outlines.values()].some((outline) =>
    handedIn(outline).some(({ node }) => node.name && facts.unitsOf(node, outline).includes(unit)),
  );
  return { handler: isHanded || takesEvent(unit.node), reads: fieldsRead(unit.node) };
}

module.exports = { handedIn, signsOf };
