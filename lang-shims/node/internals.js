// The parts of Node that have no public interface, chiefly its module loader, which alone
// sees import() in the calling thread, and its copy of the acorn parser. The worker runs with
// --expose-internals to reach them. Each is undefined where that fails, and callers make do.
'use strict';

const exposed = process.execArgv.includes('--expose-internals');

/**
 * @param {string} name
 * @returns {any}
 */
function internal(name) {
  if (!exposed) return undefined;
  try {
    return require(`internal/${name}`);
  } catch {
    return undefined;
  }
}

/** @returns {any} The ES module loader of this thread. */
function esmLoader() {
  return (
    internal('modules/esm/loader')?.getOrInitializeCascadedLoader?.() ??
    internal('process/esm_loader')?.esmLoader
  );
}

/**
 * Have the ES module loader add text to the end of modules.
 * @param {(url: string) => string} textFor Asked about everything that is imported.
 */
function appendToModules(textFor) {
  /** @type {(url: string, loaded: any) => any} */
  const extend = (url, loaded) => {
    const text = textFor(url);
    if (!text || loaded.format !== 'module') return loaded;
    return { ...loaded, source: `${Buffer.from(loaded.source)}${text}` };
  };
  /** @type {(url: string, context: unknown, next: Function) => unknown} */
  const load = (url, context, next) => extend(url, next(url, context));
  const loader = esmLoader();
  const original = loader?.load;
  if (original) {
    loader.load = async (/** @type {string} */ url, /** @type {unknown} */ context) =>
      extend(url, await original.call(loader, url, context));
  } else if (exposed) {
    /** @type {any} */ (require('node:module')).registerHooks?.({ load });
  }
}

/**
 * @param {string} specifier
 * @param {string} parentURL
 * @returns {Promise<{url: string}>} Where `import` in that parent would look.
 */
async function resolveImport(specifier, parentURL) {
  return internal('modules/esm/resolve').defaultResolve(specifier, { parentURL });
}

/**
 * @param {string} source
 * @returns {any} The ESTree node of the expression that `source` starts with, if any.
 */
function parseExpression(source) {
  const options = {
    ecmaVersion: 'latest',
    allowImportExportEverywhere: true,
    allowSuperOutsideMethod: true,
    checkPrivateFields: false,
  };
  try {
    return internal('deps/acorn/acorn/dist/acorn')?.parseExpressionAt(source, 0, options);
  } catch {
    return undefined;
  }
}

/**
 * Put the place of an ES module's syntax error, which Node keeps hidden, at the top of its stack.
 * @param {unknown} error
 */
function revealPlace(error) {
  internal('util')?.decorateErrorStack?.(error);
}

module.exports = { appendToModules, esmLoader, parseExpression, resolveImport, revealPlace };
