// Finds a handler under its decorators: functions that are given one and return another, which
// passes the request on to it.
'use strict';

const { inspect } = require('../hooks/code');
const { eachChild, parseProgram } = require('../internals');
const { asFunction, inspected } = require('./functions');

const MAX_DECORATORS = 8;

/** @type {Map<string, any>} By the inspector's id for a script. */
const trees = new Map();

/** @param {any} node */
const isFunction = (node) => /Function(Declaration|Expression)$/.test(node.type);

/** @type {(fn: any) => (string | undefined)[]} */
const parameterNames = ({ params }) =>
  params.map((/** @type {any} */ each) => (each.left ?? each.argument ?? each).name);

/**
 * @param {string} scriptId
 * @returns {any} The tree of what really runs, which a transpiler may have made.
 */
function treeOf(scriptId) {
  if (!trees.has(scriptId)) {
    const { scriptSource } = inspect('Debugger.getScriptSource', { scriptId });
    try {
      trees.set(scriptId, parseProgram(scriptSource, { locations: true }));
    } catch {
      trees.set(scriptId, undefined);
    }
  }
  return trees.get(scriptId);
}

/**
 * @param {{scriptId: string, lineNumber: number, columnNumber: number}} place A function's.
 * @returns {any[]} That function's node, then those around it.
 */
function nodesAt({ scriptId, lineNumber, columnNumber }) {
  /** @type {(position: any) => number} */
  const order = ({ line, column }) => line - 1 - lineNumber || column - columnNumber;
  /** @type {any[]} */
  const nodes = [];
  /** @param {any} node */
  const descend = (node) => {
    if (order(node.loc.start) > 0 || order(node.loc.end) <= 0) return;
    nodes.unshift(node);
    eachChild(node, descend);
  };
  const tree = treeOf(scriptId);
  if (tree) descend(tree);
  return nodes.slice(Math.max(0, nodes.findIndex(isFunction)));
}

/**
 * @param {any} wrapper A function's node.
 * @returns {Set<string>} The variables that it calls with its own first argument.
 */
function forwardedTo(wrapper) {
  const passed = [parameterNames(wrapper)[0] ?? '', 'arguments'];
  const names = new Set();
  /** @param {any} node */
  const visit = (node) => {
    if (node.type === 'CallExpression') {
      const isIndirect = /^(call|apply)$/.test(node.callee.property?.name);
      const first = node.arguments[Number(isIndirect)];
      const given = first?.argument ?? first?.elements?.[0] ?? first;
      if (passed.includes(given?.name))
        names.add((isIndirect ? node.callee.object : node.callee).name);
    }
    eachChild(node, visit);
  };
  visit(wrapper.body);
  return names;
}

/**
 * @param {Function} fn
 * @returns {Function | undefined} What its decorator was given.
 */
function decoratedBy(fn) {
  const about = inspected(fn);
  const [wrapper, ...around] = about.place ? nodesAt(about.place) : [];
  const maker = around.find(isFunction);
  // One that is handed straight to a router is a handler, in a function that sets up routes.
  const isHandedOver = around[0]?.type === 'CallExpression' && around[0].arguments[0] !== wrapper;
  if (!maker || isHandedOver) return undefined;
  const called = forwardedTo(wrapper);
  const name = parameterNames(maker).findLast((each) => each && called.has(each));
  return name ? asFunction(about.enclosed(name)) : undefined;
}

/**
 * @param {Function} outer
 * @returns {Function[]} It, and each function under it. The last is the handler.
 */
function layersUnder(outer) {
  const layers = [outer];
  for (let inner = outer; layers.length <= MAX_DECORATORS; layers.push(inner)) {
    const next = inspected(inner).target() ?? decoratedBy(inner);
    if (!next) break;
    inner = next;
  }
  return layers;
}

module.exports = { layersUnder };
