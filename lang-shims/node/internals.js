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
  changeModules((url, loaded) => {
    const text = textFor(url);
    if (!text || loaded.format !== 'module') return loaded;
    return { ...loaded, source: `${Buffer.from(loaded.source)}${text}` };
  });
}

/** @param {(url: string, source: string) => string} rewrite Gives each ES module's new source. */
function rewriteModules(rewrite) {
  changeModules((url, loaded) =>
    loaded.format === 'module'
      ? { ...loaded, source: rewrite(url, `${Buffer.from(loaded.source)}`) }
      : loaded,
  );
}

/** @param {(url: string, loaded: any) => any} extend Sees what the loader is about to use. */
function changeModules(extend) {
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
 * @param {string} source A whole file.
 * @param {object} [options] More of acorn's.
 * @returns {any} Its ESTree, as a script or else as a module. Throws if it is neither.
 */
function parseProgram(source, options) {
  const acorn = internal('deps/acorn/acorn/dist/acorn');
  if (!acorn) throw new Error('this build of Node does not offer its parser');
  const common = { ecmaVersion: 'latest', allowHashBang: true, ...options };
  try {
    return acorn.parse(source, { ...common, allowReturnOutsideFunction: true });
  } catch (/** @type {any} */ asScript) {
    try {
      return acorn.parse(source, { ...common, sourceType: 'module' });
    } catch (/** @type {any} */ asModule) {
      throw asModule.pos > asScript.pos ? asModule : asScript;
    }
  }
}

/**
 * @param {any} node
 * @param {(child: any, parent: any) => void} visit
 */
function eachChild(node, visit) {
  for (const key in node) {
    const value = node[key];
    if (typeof value !== 'object' || value === null) continue;
    if (Array.isArray(value)) for (const item of value) item && visit(item, node);
    else if (typeof value.type === 'string') visit(value, node);
  }
}

/**
 * Put the place of an ES module's syntax error, which Node keeps hidden, at the top of its stack.
 * @param {unknown} error
 */
function revealPlace(error) {
  internal('util')?.decorateErrorStack?.(error);
}

module.exports = {
  appendToModules,
  eachChild,
  esmLoader,
  internal,
  parseExpression,
  parseProgram,
  resolveImport,
  revealPlace,
  rewriteModules,
};
