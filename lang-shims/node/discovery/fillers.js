// Source text for the harmless arguments of a trial call.
'use strict';

const { kindByName, newShape, parametersOf, sourceText } = require('../target/signature');
const { IDENTIFIER, quote } = require('./subjects');

/** @typedef {import('../target/signature').Shape} Shape */
/** @typedef {import('./examples').Example} Example */

const MAX_PARAMETERS = 5;
const [TEXT, CALLBACK] = ["'1'", '() => {}'];

const FILLERS = {
  text: TEXT,
  bytes: "Buffer.from('1')",
  number: '1',
  flag: 'true',
  list: "['1']",
  map: '{}',
  function: CALLBACK,
};

/** @param {[string, string][]} fields */
function literal(fields) {
  const parts = fields.map(
    ([key, value]) => `${IDENTIFIER.test(key) ? key : quote(key)}: ${value}`,
  );
  return parts.length > 0 ? `{ ${parts.join(', ')} }` : '{}';
}

/**
 * @param {Shape} shape
 * @param {string} [otherwise]
 * @returns {string} Source for a harmless value.
 */
function fillerOf(shape, otherwise = TEXT) {
  if (shape.fields.size > 0 && (shape.kind ?? 'map') === 'map') {
    const needed = [...shape.fields].filter(([, field]) => !field.optional && !shape.merged);
    return literal(needed.map(([key, field]) => [key, fillerOf(field)]));
  }
  const kind = shape.kind ?? kindByName(shape);
  return kind ? FILLERS[kind] : otherwise;
}

/**
 * @param {Function} fn
 * @param {Example[]} [examples]
 * @returns {string[][]} Lists of harmless arguments, likeliest first.
 */
function harmlessLists(fn, examples = []) {
  const shapes = parametersOf(fn).slice(0, MAX_PARAMETERS);
  const open = shapes.at(-1)?.rest || /\barguments\b|\[native code/.test(sourceText(fn));
  const lists = [shapes.map((shape) => fillerOf(shape))];
  while (open && shapes.length < 3) shapes.push(newShape(''));
  const likely = shapes.map((shape) => fillerOf(shape));
  const shown = examples.map((texts) =>
    likely.map((old, at) => (texts[at] ? quote(texts[at]) : old)),
  );
  lists.push(likely, ...shown.slice(0, 2));
  lists.push(shapes.map((shape, at) => fillerOf(shape, at === 0 ? TEXT : '{}')));
  lists.push(shapes.map((shape) => fillerOf(shape, '{}')));
  lists.push(shapes.map((shape) => shape.choices.map((each) => quote(`${each}`))[0] ?? TEXT));
  for (let n = 1; n < Math.max(likely.length, 2); n++)
    lists.push([...likely.slice(0, n), CALLBACK]);
  return [...new Map(lists.map((list) => [`${list}`, list])).values()];
}

module.exports = { CALLBACK, MAX_PARAMETERS, TEXT, fillerOf, harmlessLists, literal };
