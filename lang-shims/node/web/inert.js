// Tells that a handler does nothing with any input, so that it needs no test: it only calls
// methods of its request and its response, with constants.
'use strict';

const { eachChild, parseExpression } = require('../internals');
const { sourceText } = require('../target/signature');

/** A template can read the request. */
const SHOWS_INPUT = /^(render|view)$/;

/** @type {(node: any) => any} What a chain of members and calls starts from. */
const rootOf = (node) => (node.object || node.callee ? rootOf(node.object ?? node.callee) : node);

/**
 * @param {Function} handler
 * @returns {boolean} False when in doubt.
 */
function isInert(handler) {
  const tree = parseExpression(sourceText(handler));
  if (!tree?.params) return false;
  const [request, response, next] = tree.params.map((/** @type {any} */ each) => each.name);

  /** @type {(node: any) => boolean} */
  const isCall = (node) =>
    node.type === 'CallExpression' &&
    node.callee.type === 'MemberExpression' &&
    !node.callee.computed &&
    !SHOWS_INPUT.test(node.callee.property.name) &&
    rootOf(node).type === 'Identifier' &&
    [request, response].includes(rootOf(node).name) &&
    node.arguments.every(isFixed) &&
    isReadOnly(node.callee.object);

  /** @type {(node: any) => boolean} */
  const isFixed = (node) => {
    if (node.params) return isStep(node.body);
    if (node.type === 'TemplateLiteral') return node.expressions.length === 0;
    const parts = node.elements ?? node.properties;
    if (!parts) return node.type === 'Literal';
    return parts.every(
      (/** @type {any} */ part) => part && !part.computed && isFixed(part.key ? part.value : part),
    );
  };

  /** @type {(node: any) => boolean} */
  const isReadOnly = (node) => {
    if (node.type === 'CallExpression') return isCall(node);
    let holds = !/^(Assignment|New|TaggedTemplate|Import)Expression$/.test(node.type);
    eachChild(node, (child) => (holds &&= isReadOnly(child)));
    return holds;
  };

  /** @type {(node: any) => boolean} */
  const isStep = (node) => {
    if (!node) return true;
    if (node.type === 'BlockStatement') return node.body.every(isStep);
    if (node.type === 'IfStatement' || node.type === 'ConditionalExpression')
      return isReadOnly(node.test) && isStep(node.consequent) && isStep(node.alternate);
    if (node.type === 'ExpressionStatement') return isStep(node.expression);
    if (/^(ReturnStatement|AwaitExpression)$/.test(node.type)) return isStep(node.argument);
    if (node.type === 'AssignmentExpression')
      return !node.left.computed && isReadOnly(node.left) && isFixed(node.right);
    // As in `next(error)`.
    const passesError =
      next && node.callee?.name === next && node.arguments[0]?.type === 'Identifier';
    return passesError || isCall(node) || isFixed(node);
  };
  return isStep(tree.body);
}

module.exports = { isInert };
