// Hooks on require() and import() with a computed specifier.
'use strict';

const { existsSync } = require('node:fs');
const Module = require('node:module');
const path = require('node:path');
const { unescape } = require('node:querystring');
const { fileURLToPath } = require('node:url');
const { shielded } = require('../builtins');
const { addGap } = require('../gaps');
const { esmLoader } = require('../internals');
const { holdsMarker, isRecording, record } = require('../recorder');
const { SHIM, callSites, sourceOf } = require('../stack');
const { recordCode } = require('./code');
const { hook } = require('./wrap');

const { apply } = Reflect;

/**
 * @param {string} specifier
 * @param {string} file The module that asks for it.
 */
function isFixed(specifier, file) {
  if (holdsMarker(specifier)) return false;
  if (file.startsWith(SHIM) || Module.isBuiltin(specifier)) return true;
  const source = sourceOf(file);
  return (
    source === '' || ["'", '"', '`'].some((quote) => source.includes(quote + specifier + quote))
  );
}

/**
 * The path that a specifier leads to, with its `..` steps kept.
 * @param {string} specifier
 * @param {string} folder
 * @returns {string | undefined} Nothing if it only names a module.
 */
function pathOf(specifier, folder) {
  if (specifier.startsWith('/')) return specifier;
  if (specifier.startsWith('file:')) return specifier.replace(/^file:(\/\/)?/, '');
  if (/^\.\.?(\/|$)/.test(specifier)) return `${folder}/${specifier.replace(/^\.\//, '')}`;
  if (/^(node|data|https?):/.test(specifier)) return undefined;

  const steps = specifier.split('/');
  const name = steps.slice(0, specifier.startsWith('@') ? 2 : 1).join('/');
  const insidePackage = name !== specifier && !holdsMarker(name);
  if (!insidePackage && !steps.includes('..')) return undefined;
  /** @type {string[]} */
  const roots = /** @type {any} */ (Module)._nodeModulePaths(folder);
  return `${roots.find((root) => existsSync(`${root}/${name}`)) ?? roots[0]}/${specifier}`;
}

/**
 * @param {string} callee
 * @param {string} specifier
 * @param {string} file
 * @param {NodeJS.CallSite[]} sites
 */
function recordLoad(callee, specifier, file, sites) {
  if (isFixed(specifier, file)) return;
  const [, base64, data] = /^data:\w+\/javascript[^,]*?(;base64)?,([^#]*)/.exec(specifier) ?? [];
  if (data !== undefined) {
    const source = base64 ? `${Buffer.from(data, 'base64')}` : unescape(data);
    recordCode(callee, [source], sites, { kind: 'code' });
    return;
  }
  // import() reads a specifier as a URL, in which %2e is a dot.
  const plain = callee === 'import' ? specifier.replace(/%2e/gi, '.') : specifier;
  const target = pathOf(plain, path.dirname(file));
  record(callee, [target ?? specifier], sites, { kind: target ? 'path' : 'module' });
}

/** @type {(callee: string, specifier: string, parent: string, entry: Function) => void} */
const noteLoad = shielded((callee, specifier, parent, entry) => {
  const file = parent.startsWith('file:///') ? fileURLToPath(parent) : parent;
  if (file[0] === '/') recordLoad(callee, specifier, file, callSites(entry));
});

function install() {
  /** @type {any} */
  const { prototype } = Module;
  const load = prototype.require;
  // The real caller is Node's own `require` function, which `hook` would take for runtime work.
  prototype.require = function require(/** @type {unknown} */ specifier) {
    if (isRecording() && typeof specifier === 'string') {
      noteLoad('require', specifier, this?.filename ?? path.resolve('[eval]'), prototype.require);
    }
    return apply(load, this, arguments);
  };

  hook(prototype, '_compile', ([source, file], sites) => {
    // A transpiler compiles a file that is being required; anything else is source from a string.
    const loading = sites
      .slice(0, 4)
      .some((site) => site.getFunctionName()?.includes('_extensions'));
    if (!loading && !existsSync(file ?? '')) record('Module._compile', [source], sites);
  });

  const loader = esmLoader();
  if (!loader) {
    const reason = 'import() cannot be observed in this version of Node';
    addGap({ kind: 'unobserved', subject: 'import', reason, remedy: 'Upgrade nyx-dyn.' });
    return;
  }
  const owner = Object.getPrototypeOf(loader);
  const importModule = owner.import;
  owner.import = function (/** @type {unknown} */ specifier, /** @type {unknown} */ parent) {
    if (isRecording() && typeof specifier === 'string') {
      noteLoad('import', specifier, `${parent}`, owner.import);
    }
    return apply(importModule, this, arguments);
  };
}

module.exports = { install };
