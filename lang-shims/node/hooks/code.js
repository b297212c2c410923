// Sees source text that is run: eval, the Function constructors and node:vm.
//
// A wrapped eval would no longer be a direct one and would lose its caller's scope. So eval
// and Function stay untouched, and an inspector session in this thread reports each script
// that V8 compiles, before it runs. V8 keeps no eval cache while that session is on.
'use strict';

const vm = require('node:vm');
const { shielded } = require('../builtins');
const { parseExpression } = require('../internals');
const recorder = require('../recorder');
const { callSites, callerOf, fileOf, sourceOf } = require('../stack');
const { hook } = require('./wrap');

const { Script, compileFunction } = vm;
/** The `sourceURL` of code that the shim has the inspector run during a call. */
const OWN_SCRIPT = 'nyx-dyn:own';
const RUN_METHODS = ['runInContext', 'runInNewContext', 'runInThisContext'];

/** @type {WeakMap<object, string>} */
const scriptSources = new WeakMap();

/** @type {Map<string, boolean>} */
const syntaxChecks = new Map();

/** @type {any} */
let session;

/** @type {string[]} Sources with the marker in them, since the last `takeSources`. */
const markedSources = [];

/** @type {((source: string, caller: string) => boolean)[]} */
const explainers = [];

/** @type {Map<string, string>} The URL of each script that has one, by the inspector's id. */
const scriptUrls = new Map();

/** @type {(file: string, offset: number) => number} */
let offsetInFile = (_file, offset) => offset;

/** @param {typeof offsetInFile} map Leads from a place in what runs to the one in its file. */
function mapOffsets(map) {
  offsetInFile = map;
}

/**
 * @param {(typeof explainers)[0]} explain Sees each evaluated source with the file that asked for
 * it, and says whether another record stands for it.
 */
function explainCode(explain) {
  explainers.push(explain);
}

/** @type {typeof recorder.record} */
function record(callee, args, sites, details) {
  if (recorder.holdsMarker(`${args[0]}`)) markedSources.push(`${args[0]}`);
  recorder.record(callee, args, sites, details);
}

const takeSources = () => markedSources.splice(0);

/** @param {() => unknown} compile */
function fails(compile) {
  try {
    compile();
    return false;
  } catch {
    return true;
  }
}

function install() {
  for (const name of RUN_METHODS) {
    hook(vm, name, ([code], sites) => {
      record(`vm.${name}`, [`${code}`], sites, { failed: fails(() => new Script(code)) });
    });
    hook(Script.prototype, name, (_args, sites, script) => {
      if (scriptSources.has(script))
        record(`vm.Script.${name}`, [scriptSources.get(script)], sites);
    });
  }
  hook(vm, 'compileFunction', ([code, params], sites) => {
    const failed = fails(() => compileFunction(code, params));
    record('vm.compileFunction', [code], sites, { failed });
  });
  for (const name of ['Script', 'createScript']) {
    hook(
      vm,
      name,
      ([code]) =>
        (script) =>
          void scriptSources.set(script, `${code}`),
    );
  }
}

/**
 * Whether the call at `site` is a statement of its own, like `new Function(text);`. That is
 * the usual way to check syntax: the function is dropped, so its body cannot run.
 * @param {NodeJS.CallSite | undefined} site
 */
function isSyntaxCheck(site) {
  const file = fileOf(site);
  if (!site || file[0] !== '/') return false;
  const key = `${site.getPosition()}:${file}`;
  let known = syntaxChecks.get(key);
  if (known === undefined) {
    const offset = offsetInFile(file, site.getPosition());
    const source = sourceOf(file);
    const before = source.slice(Math.max(0, offset - 400), offset).replace(/^\s*\/\/.*$/gm, '');
    const node =
      /(?:(?<!\$)\{|;|\bvoid)\s*$/.test(before) &&
      parseExpression(source.slice(offset, offset + 4096));
    known = node?.callee?.name === 'Function';
    syntaxChecks.set(key, known);
  }
  return known;
}

/**
 * @param {{scriptId: string, url: string, hasSourceURL?: boolean}} script
 * @param {boolean} failed
 */
function onScript(script, failed) {
  if (script.url === OWN_SCRIPT) return;
  if (script.url !== '') scriptUrls.set(script.scriptId, script.url);
  if (!recorder.isRecording() || (script.url !== '' && !script.hasSourceURL)) return;
  const all = callSites(onScript).filter((site) => fileOf(site) !== 'node:internal/async_hooks');
  const sites = all.slice(all.findLastIndex((site) => fileOf(site) === 'node:inspector') + 1);
  const builtin = fileOf(sites[0]) === '' && !sites[0]?.isEval() && sites[0]?.getFunctionName();
  const callee = builtin || 'eval';
  // V8 also announces the text that JSON.parse refuses.
  if (!/^(eval|\w*Function)$/.test(callee)) return;
  // Node compiles modules and vm scripts, unless it was handed eval or Function to call.
  if (callerOf(sites).startsWith('node:') && !builtin) return;
  if (callee === 'Function' && isSyntaxCheck(sites[1])) return;
  const source = inspect('Debugger.getScriptSource', { scriptId: script.scriptId })?.scriptSource;
  if (source === undefined || explainers.some((explain) => explain(source, callerOf(sites))))
    return;
  record(callee, [source], sites, { failed });
}

/**
 * @param {string} method
 * @param {object} params
 * @returns {any} The inspector's answer, which a session in this thread gives at once.
 */
function inspect(method, params) {
  let answer;
  session?.post(method, params, (/** @type {unknown} */ _error, /** @type {any} */ result) => {
    answer = result;
  });
  return answer;
}

/** @returns {boolean} Whether eval and Function are now observed in this thread. */
function startDebugger() {
  try {
    session = new (require('node:inspector').Session)();
    session.connect();
  } catch {
    return false;
  }
  const note = shielded(onScript);
  session.on('Debugger.scriptParsed', (/** @type {any} */ event) => note(event.params, false));
  session.on('Debugger.scriptFailedToParse', (/** @type {any} */ event) =>
    note(event.params, true),
  );
  session.post('Debugger.enable', { maxScriptsCacheSize: 0 });
  session.post('Debugger.setSkipAllPauses', { skip: true });
  return true;
}

module.exports = {
  OWN_SCRIPT,
  explainCode,
  inspect,
  install,
  mapOffsets,
  recordCode: record,
  scriptUrls,
  startDebugger,
  takeSources,
};
