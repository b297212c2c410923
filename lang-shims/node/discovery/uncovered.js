// Code that takes input from outside, may reach a sink, and that no target runs.
'use strict';

const { ROUTE_METHODS, isSink, isSinkName } = require('./outline');

/** @typedef {import('./outline').Unit} Unit */
/** @typedef {{cause: string, file?: string, line?: number, detail?: string}} Missed */

/** @param {Unit} unit Whether it runs as its file loads. */
const isLoose = (unit) => !unit.path && !unit.parent?.parent;

/** @param {Unit} unit Whether it only gives a name to a module of sinks, or to a part of one. */
const isSinkImport = ({ sink, name, path, mentions }) =>
  Boolean(sink && name) && isSink(`${sink}`) && !path && !mentions.has('process');

class Uncovered {
  /**
   * @param {import('./graph').Graph} graph
   * @param {Unit[]} offered
   * @param {{applications: string[], scripts: string[]}} programs Their files.
   */
  constructor(graph, offered, { applications, scripts }) {
    this.graph = graph;
    this.offered = new Set(offered);
    this.hasApplication = applications.length > 0;
    this.run = new Set(
      [...applications, ...scripts].flatMap((file) => [...graph.importedBy(file)]),
    );
    /** @type {Unit[]} Those that call a sink themselves. */
    this.calling = [];
    const imports = [];
    for (const { units } of graph.outlines.values()) {
      const modules = units.filter(isSinkImport);
      const calls = (/** @type {Unit} */ { sink = '', mentions }) =>
        isSink(sink) ||
        isSinkName(sink.replace('()', '')) ||
        modules.some(({ name }) => mentions.has(name));
      imports.push(...modules);
      this.calling.push(...units.filter((unit) => !modules.includes(unit) && calls(unit)));
    }
    this.reaching = graph.callersOf([...this.calling, ...imports]);
  }

  /** @param {Unit} unit */
  #isCovered(unit) {
    return [...this.graph.callersOf([unit])].some((each) => this.offered.has(each));
  }

  /**
   * @param {string} file
   * @param {import('./handed').Handed} handed
   */
  #isUntested(file, { line, method, listens, name, mentions }) {
    const { units = [], applications = [] } = this.graph.outlines.get(file) ?? {};
    const named = units.filter((unit) => mentions.has(unit.name.replace('[]', '')));
    const around = this.graph.unitsAt(file, line);
    const reaches =
      named.some((unit) => this.reaching.has(unit)) ||
      (!name &&
        ([...mentions].some(isSinkName) ||
          (mentions.has('require') && around.some((unit) => this.reaching.has(unit)))));
    if (!reaches || (name && named.every((unit) => this.offered.has(unit)))) return false;
    if (ROUTE_METHODS.test(method) && (applications.length > 0 || this.hasApplication))
      return false;
    return listens || !(this.run.has(file) || around.some((unit) => this.#isCovered(unit)));
  }

  /**
   * @param {string} file
   * @returns {Missed[]}
   */
  in(file) {
    const { units = [], handed = [] } = this.graph.outlines.get(file) ?? {};
    const handler = handed.find((each) => this.#isUntested(file, each));
    if (handler) {
      const detail = `it is given to ${handler.method}()`;
      return [{ cause: 'handler', file, line: handler.line, detail }];
    }
    const reads = units.some(
      ({ mentions }) => mentions.has('process') && (mentions.has('argv') || mentions.has('stdin')),
    );
    if (!reads || this.run.has(file)) return [];
    const starts = (/** @type {Unit} */ unit) => unit.file === file && isLoose(unit);
    const runs = this.calling.some(
      (unit) => [...this.graph.callersOf([unit])].some(starts) && !this.#isCovered(unit),
    );
    return runs ? [{ cause: 'script', file }] : [];
  }
}

module.exports = { Uncovered };
