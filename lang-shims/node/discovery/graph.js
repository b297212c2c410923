// Which units may call which, across files, judged by name.
'use strict';

const { createRequire } = require('node:module');
const { sourceOf } = require('../stack');
const { fieldsRead, takesEvent } = require('./handed');
const { outlineOf } = require('./outline');

/** @typedef {import('./outline').Unit} Unit */
/** @typedef {import('./outline').Outline} Outline */

const MAX_SOURCE = 4 << 20;

/**
 * @template K, V
 * @param {Map<K, V[]>} lists
 * @param {K} key
 * @param {V} value
 */
function append(lists, key, value) {
  if (!lists.get(key)?.push(value)) lists.set(key, [value]);
}

/**
 * @param {string} file
 * @param {string} specifier
 * @returns {string} The file that it leads to, or nothing.
 */
function resolve(file, specifier) {
  try {
    return /^[./#]/.test(specifier) ? createRequire(file).resolve(specifier) : '';
  } catch {
    return '';
  }
}

class Graph {
  /** @type {Map<string, Outline & {links: string[]}>} */
  outlines = new Map();

  /** @type {Map<string, {cause: string, line?: number, detail?: string}>} With no outline. */
  unread = new Map();

  /** @type {Map<Unit, Unit[]>} */
  #callers = new Map();

  /** @type {Map<Unit, {name: string, steps: number}>} The nearest sink that a unit may get to. */
  sinks = new Map();

  /**
   * @param {string[]} files The files that these import are read too.
   * @param {number} deadline
   */
  constructor(files, deadline) {
    const wanted = new Set(files);
    for (const file of wanted) {
      const source = sourceOf(file);
      if (source.length > MAX_SOURCE || performance.now() > deadline) {
        this.unread.set(file, { cause: source.length > MAX_SOURCE ? 'too_large' : 'late' });
        continue;
      }
      try {
        const outline = outlineOf(file, source);
        const links = [...outline.imports].map((specifier) => resolve(file, specifier));
        this.outlines.set(file, { ...outline, links });
        for (const link of links) if (/\.[cm]?js$/.test(link)) wanted.add(link);
      } catch (/** @type {any} */ error) {
        this.unread.set(file, { cause: 'unparsed', line: error.loc?.line, detail: error.message });
      }
    }
    const units = [...this.outlines.values()].flatMap((outline) => outline.units);
    this.#connect(units);
    for (const unit of units) {
      if (unit.sink) this.sinks.set(unit, { name: unit.sink.replace(/^node:/, ''), steps: 0 });
    }
    for (const [unit, { name, steps }] of this.sinks) {
      for (const caller of this.#callers.get(unit) ?? []) {
        if (!this.sinks.has(caller)) this.sinks.set(caller, { name, steps: steps + 1 });
      }
    }
    this.writers = this.callersOf(units.filter((unit) => unit.writes));
  }

  /** @param {Unit[]} units */
  #connect(units) {
    /** @type {Map<string, Unit[]>} */
    const named = new Map();
    for (const unit of units) append(named, unit.name, unit);
    for (const [file, outline] of this.outlines) {
      const visible = this.importedBy(file);
      for (const unit of outline.units) {
        const source = unit.source && resolve(file, unit.source);
        if (unit.source && (!source || this.unread.has(source))) unit.sink ??= unit.source;
        const main = this.outlines
          .get(source ?? '')
          ?.units.filter(({ name }) => name === 'default');
        // Another file's imports are its own affair, unless it exports them again.
        const isOpen = (/** @type {Unit} */ other) =>
          other.file === file ||
          (visible.has(other.file) &&
            (other.path || this.outlines.get(other.file)?.exported.has(other.name) || !other.sink));
        const mentioned = [...unit.mentions].flatMap((name) => named.get(name) ?? []);
        for (const callee of [...mentioned.filter(isOpen), ...(main ?? [])]) {
          append(this.#callers, callee, unit);
        }
      }
    }
  }

  /**
   * @param {string} file
   * @returns {Set<string>} It, and all that it imports, directly or not.
   */
  importedBy(file) {
    const found = new Set([file]);
    for (const each of found) this.outlines.get(each)?.links.forEach((link) => found.add(link));
    return found;
  }

  /**
   * @param {Unit[]} units
   * @returns {Set<Unit>} These, then all that may call them, nearest first.
   */
  callersOf(units) {
    const found = new Set(units);
    for (const unit of found) this.#callers.get(unit)?.forEach((caller) => found.add(caller));
    return found;
  }

  /**
   * @param {Unit[]} units Those that stand for one function.
   * @returns {{handler: boolean, reads: string[]}} The signs that it is filled from outside.
   */
  signsOf(units) {
    const nodes = units.flatMap(({ file, line, path }) => {
      return (path && this.outlines.get(file)?.functions?.get(line)) || [];
    });
    const isHanded = (/** @type {Unit} */ unit) =>
      [...this.outlines].some(
        ([file, { handed = [] }]) =>
          handed.some(({ name }) => name === unit.name) && this.importedBy(file).has(unit.file),
      );
    return {
      handler: nodes.some(takesEvent) || units.some(isHanded),
      reads: nodes.flatMap(fieldsRead),
    };
  }

  /**
   * @param {string} file
   * @param {number} line
   * @returns {Unit[]} The innermost unit that holds the line, with others that start beside it.
   */
  unitsAt(file, line) {
    const units = this.outlines.get(file)?.units ?? [];
    const around = units.filter((unit) => unit.line <= line && line <= unit.endLine);
    const inner = around.filter((unit) => unit.parent);
    const start = inner.reduce((latest, unit) => Math.max(latest, unit.line), 0);
    return inner.length > 0 ? inner.filter((unit) => unit.line === start) : units.slice(0, 1);
  }
}

module.exports = { Graph, append };
