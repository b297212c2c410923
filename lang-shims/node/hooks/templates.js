// Hooks on template engines. An engine turns a template into JavaScript, which is not reported
// again as code. Input that gets into that JavaScript by another way, such as an option, is.
'use strict';

const { addGap } = require('../gaps');
const recorder = require('../recorder');
const { homeOf } = require('../stack');
const { explainCode } = require('./code');
const { whenLoaded } = require('./libraries');
const { hook } = require('./wrap');

/**
 * Finds the source in a call. There is no grammar if the delimiters are the application's own.
 * @typedef {(args: any[], self: any, owner: any) => [source: unknown, grammar?: string]} Reader
 */
/**
 * @typedef {object} Compiler
 * @property {string} callee
 * @property {(module: any) => [owner: any, key: string][]} places Where the function is.
 * @property {Reader} read
 */

/** @type {Omit<import('../gaps').Gap, 'subject'>} */
const OWN_DELIMITERS = {
  kind: 'unobserved',
  reason: 'the input became part of a template with delimiters of its own, which no attack uses',
  remedy: "Keep the template's source fixed, and pass the input to it as a variable.",
};

/** A tag in each grammar that lodash's and Underscore's settings are commonly changed to. */
const TAGS = { lodash: '${x}', erb: '<%=x%>', handlebars: '{{x}}' };

/** @type {Reader} */
function readMicroTemplate([source, options], _self, owner) {
  const pattern = options?.interpolate ?? owner.templateSettings?.interpolate;
  if (!pattern) return [source, 'lodash'];
  // lodash adds ${x} only while the pattern is its default, which alone has no escaped sign.
  const isLodashDefault = owner.templateSettings?.imports && pattern.source.startsWith('<%=(');
  const found = Object.entries(TAGS).find(([, tag]) => new RegExp(pattern.source).test(tag));
  return [source, isLodashDefault && !options?.interpolate ? 'lodash' : found?.[0]];
}

/** @type {Compiler} */
const LODASH_PART = {
  callee: 'lodash.template',
  places: (module) => [[module, 'exports']],
  read: readMicroTemplate,
};

/** @type {(import('./libraries').Library & Compiler)[]} */
const ENGINES = [
  {
    name: 'ejs',
    files: ['lib/ejs.js', 'lib/cjs/ejs.js'],
    modules: { 'lib/esm/ejs.js': 'ejs' },
    callee: 'ejs.compile',
    places: ({ exports }) => [[exports.Template?.prototype, 'compile']],
    read(_args, { templateText, opts }) {
      const opening = `${opts.openDelimiter ?? '<'}${opts.delimiter}`;
      return [templateText, opening === '<%' ? 'erb' : undefined];
    },
  },
  {
    name: 'pug',
    files: ['lib/index.js'],
    callee: 'pug.compile',
    places: ({ exports }) => [[exports, 'compile']],
    read: ([source]) => [source, 'pug'],
  },
  {
    name: 'handlebars',
    files: ['dist/cjs/handlebars/compiler/base.js'],
    callee: 'Handlebars.compile',
    places: ({ exports }) => [[exports, 'parse']],
    read: ([source]) => [source, 'handlebars'],
  },
  {
    name: 'nunjucks',
    files: ['src/compiler.js'],
    callee: 'nunjucks.compile',
    places: ({ exports }) => [[exports, 'compile']],
    read: ([source, , , , options]) => [
      source,
      options?.tags?.variableStart ? undefined : 'jinja2',
    ],
  },
  {
    name: 'lodash',
    files: ['lodash.js', 'lodash.min.js'],
    ...LODASH_PART,
    places: ({ exports }) => [[exports, 'template']],
  },
  { name: 'lodash', files: ['template.js'], ...LODASH_PART },
  { name: 'lodash.template', files: ['index.js'], ...LODASH_PART },
  {
    name: 'underscore',
    files: ['underscore.js', 'underscore-umd.js', 'underscore-node-f.cjs'],
    callee: 'underscore.template',
    places: ({ exports }) => [...new Set([exports, exports._])].map((owner) => [owner, 'template']),
    read: readMicroTemplate,
  },
];

/** @type {object | undefined} The latest input that was part of a template's source. */
let templated;

/**
 * @param {Compiler} engine
 * @param {any} owner
 * @returns {import('./wrap').Observer}
 */
function observer({ callee, read }, owner) {
  return (args, sites, self) => {
    const [source, grammar] = read(args, self, owner);
    if (typeof source !== 'string') return undefined;
    if (!grammar)
      return recorder.holdsMarker(source)
        ? addGap({ ...OWN_DELIMITERS, subject: callee })
        : undefined;
    if (recorder.holdsMarker(source)) templated = recorder.input();
    // Only compiling shows whether the source is valid, and it comes before anything is rendered.
    return { ended: (failed) => recorder.record(callee, [source], sites, { grammar, failed }) };
  };
}

function install() {
  for (const engine of ENGINES) {
    whenLoaded(engine, (module) => {
      for (const [owner, key] of engine.places(module)) hook(owner, key, observer(engine, owner));
      // The prefix takes in the packages that an engine is split into, such as pug-runtime.
      const home = homeOf(module.filename) ?? module.filename;
      explainCode(
        (source, caller) =>
          caller.startsWith(home) &&
          (templated === recorder.input() || !recorder.holdsMarker(source)),
      );
    });
  }
}

module.exports = { install };
