// Turns the exports of files and packages into targets, from what the source says they may reach
// and what trying them shows.
'use strict';

const path = require('node:path');

/** @typedef {import('./subjects').Subject} Subject */
/** @typedef {import('./outline').Unit} Unit */
/** @typedef {import('./examiner').Report} Report */
/** @typedef {{why: string, private?: boolean, places?: number[]}} About */
/** @typedef {{about: About} & Record<string, unknown>} Offer */
/**
 * @typedef {object} Export
 * @property {Subject} subject
 * @property {string} module As a target would name it.
 * @property {string} file The module's.
 * @property {Offer[]} offers
 */

const LOAD_MS = 10000;
const SEARCH_MS = { most: 2000, least: 300, grace: 3000 };
const MAX_MADE = 300;
const MAX_WAYS = 24;

// In a large package nearly every name leads to some sink. So a function that no trial got
// anywhere with is offered only if the sink is this near.
const SMALL_PACKAGE = 40;
const NEAR_STEPS = 3;

/** @param {string} module */
const isFile = (module) => /^[./]/.test(module);

/** @param {Export} item It tells one function from another across examiner processes. */
const definitionOf = ({ subject }) => `${subject.file}:${subject.line}:${subject.aliases}`;

class Survey {
  /** @type {Export[]} */
  exports = [];

  /** @type {string[]} */
  notes = [];

  /** @type {import('./uncovered').Missed[]} Files are absolute. */
  missed = [];

  /**
   * @param {import('./delegate').Delegate} delegate
   * @param {number} deadline
   */
  constructor(delegate, deadline) {
    this.delegate = delegate;
    this.deadline = deadline;
  }

  /**
   * @param {string} module
   * @returns {Promise<{file?: string, error?: string}>}
   */
  async list(module) {
    const left = this.deadline - performance.now();
    if (left <= 0) return { error: 'the time ran out' };
    const { file, error, subjects, cut } = await this.delegate.ask(
      { module },
      Math.min(LOAD_MS, left),
    );
    for (const subject of subjects ?? []) this.#add({ subject, module, file, offers: [] });
    if (cut) this.missed.push({ cause: 'bound', file, detail: cut });
    return { file, error };
  }

  /** @param {Export} item One function is offered once, and from the file that defines it. */
  #add(item) {
    const at = this.exports.findIndex(
      (other) =>
        other.subject.id === item.subject.id ||
        (other.subject.file && definitionOf(other) === definitionOf(item)),
    );
    if (at < 0) this.exports.push(item);
    else if (item.file === item.subject.file && this.exports[at].file !== item.file) {
      this.exports[at] = item;
    }
  }

  /**
   * @param {import('./graph').Graph} graph
   * @param {Export} item
   * @returns {Unit[]} Those that stand for it: where it is defined, and where it is given its name.
   */
  unitsOf(graph, { subject, file }) {
    const name = subject.name.replace(/^.*\./, '');
    const named = graph.outlines.get(file)?.units.filter((unit) => unit.name === name) ?? [];
    const defined = graph.unitsAt(subject.file, subject.line);
    const isExact = defined.some((unit) => unit.line === subject.line && unit.path);
    return isExact && subject.file === file ? defined : [...defined, ...named];
  }

  /**
   * Give each export its offers.
   * @param {import('./graph').Graph} graph
   * @param {import('./examples').Examples} examples
   * @param {(item: Export) => boolean} isWanted
   */
  async examine(graph, examples, isWanted) {
    /** @param {Export} item */
    const sinkOf = (item) =>
      this.unitsOf(graph, item)
        .flatMap((unit) => graph.sinks.get(unit) ?? [])
        .sort((one, other) => one.steps - other.steps)[0];
    const steps = new Map(this.exports.map((item) => [item, sinkOf(item)?.steps ?? 1000]));
    const queue = this.exports.filter(isWanted);
    queue.sort((one, other) => Number(steps.get(one)) - Number(steps.get(other)));
    const isSmall = queue.length <= SMALL_PACKAGE;
    const most = queue.length + MAX_MADE;
    const seen = new Set(queue.map(definitionOf));
    const names = new Set(isSmall ? [] : queue.map(({ subject }) => `${subject.aliases}`));
    const untried = [];
    for (const [index, item] of queue.entries()) {
      const { subject, module } = item;
      const units = this.unitsOf(graph, item);
      const shown = examples.of([...subject.aliases, ...mainNames(item)]);
      const left = this.deadline - performance.now();
      const share = Math.max(SEARCH_MS.least, (8 * left) / (queue.length - index + 16));
      const [budget, limit] = [SEARCH_MS.most, Math.min(share, left, 8 * SEARCH_MS.most)];
      const thorough = isFile(module) || (subject.made ? queue.length <= SMALL_PACKAGE : isSmall);
      const question = { module, subject, examples: shown, budget, limit, thorough };
      /** @type {Partial<Report>} */
      const report = left > 0 ? await this.delegate.ask(question, limit + SEARCH_MS.grace) : {};
      const isTried = report.ways && !(report.unfinished && report.ways.length === 0);
      if (!isTried) untried.push(subject.name);
      for (const made of report.made ?? []) {
        const inner = { ...item, subject: made, offers: [] };
        // A large library's wrapper objects repeat its functions.
        if (seen.has(definitionOf(inner)) || names.has(`${made.aliases}`)) continue;
        seen.add(definitionOf(inner));
        if (queue.length < most && isWanted(inner)) queue.push(inner);
        else if (isWanted(inner) && sinkOf(inner)) {
          this.#cut(item, `only ${MAX_MADE} methods of what its factories make are tried`);
        }
        this.exports.push(inner);
      }
      const sink = sinkOf(item);
      const inDoubt = thorough || (!isTried && !subject.made);
      const mayWrite = units.length === 0 || units.some((unit) => graph.writers.has(unit));
      const reaches = inDoubt ? sink || mayWrite : !subject.made && sink?.steps <= NEAR_STEPS;
      const guess =
        reaches && subject.takesInput ? `may reach ${sink?.name ?? 'a sink'}` : undefined;
      item.offers = this.offersOf(item, report, guess, [...new Set(shown.flat())]);
      for (const { about } of item.offers) {
        Object.assign(about, graph.signsOf(units), subject.handler && { handler: true });
      }
      const cut = cutOf(item, report);
      if (cut && sink && subject.takesInput) this.#cut(item, `${subject.name} ${cut}`);
    }
    if (untried.length > 0) {
      this.notes.push(
        `${untried.length} functions were judged by their source alone, since trying them failed ` +
          `or took too long: ${untried.slice(0, 8).join(', ')}`,
      );
    }
  }

  /**
   * @param {Export} item
   * @param {string} detail
   */
  #cut({ file, subject }, detail) {
    const line = subject.file === file ? subject.line : undefined;
    this.missed.push({ cause: 'bound', file, line, detail });
  }

  /**
   * @param {Export} item
   * @param {string} why
   * @param {(string | undefined)[]} [seeds]
   * @returns {Offer} The target that leaves the arguments to the worker, where there can be one.
   */
  plainOffer({ subject, module, file }, why, seeds = []) {
    const relative = path.relative(this.delegate.project, file);
    const name = `${isFile(module) ? relative : module}:${subject.name}`;
    const how =
      subject.path && !relative.startsWith('..')
        ? { entry: `${relative}:${subject.path}` }
        : { module, call: `${subject.callee}(input)` };
    return { name, ...how, seeds: seeds.filter(Boolean).slice(0, 4), about: { why } };
  }

  /**
   * A file's function is an `entry`, with calls for what that would miss. A package's is its calls,
   * with an `entry` for what those would miss.
   * @param {Export} item
   * @param {Partial<Report>} report
   * @param {string | undefined} guess Why it is worth running even if no trial got anywhere.
   * @param {(string | undefined)[]} seeds
   * @returns {Offer[]}
   */
  offersOf(item, { ways = [], entry = { sinks: [], slots: [] } }, guess, seeds) {
    const { module } = item;
    /** @type {(sinks: [string, string][], site: string) => boolean} */
    const has = (sinks, site) =>
      sinks.some(([other]) =>
        other.split(' ')[0] === 'prototype' ? site.startsWith('prototype') : other === site,
      );
    const isCovered = (/** @type {import('./search').Way} */ { sinks, slot }) =>
      sinks.every(([site]) => has(entry.sinks, site)) &&
      (sinks[0][0].startsWith('prototype') ||
        entry.slots.some((name) => name.split('.').includes(slot)));
    const calls = (isFile(module) ? ways.filter((way) => !isCovered(way)) : ways).slice(
      0,
      MAX_WAYS,
    );
    const reached = calls.flatMap((way) => way.sinks);
    const own = entry.sinks.find(([site]) => isFile(module) || !has(reached, site));
    const plain = this.plainOffer(item, own ? `reaches ${own[1]}` : (guess ?? ''), seeds);
    /** @type {Offer[]} */
    const offers = calls.map(({ call, slot, sinks, seeds: examples, returns }) => ({
      name: `${plain.name}(${slot})`,
      module,
      call,
      returns,
      seeds: examples,
      about: { why: `reaches ${sinks[0][1]}` },
    }));
    if (own || (guess && calls.length === 0)) offers.push({ ...plain, returns: entry.returns });
    return offers;
  }
}

/**
 * An `entry` leaves all the parameters and fields to the run, so it makes up for a short search.
 * @param {Export} item
 * @param {Partial<Report>} report
 * @returns {string | undefined} Which bound left a part of it untested.
 */
function cutOf({ offers }, { ways, unfinished, cut }) {
  if (offers.filter((offer) => offer.call).length >= MAX_WAYS && Number(ways?.length) > MAX_WAYS) {
    return `can be called in more than ${MAX_WAYS} ways`;
  }
  if (offers.some((offer) => offer.entry)) return undefined;
  return offers.length === 0 && (!ways || unfinished) ? 'could not be tried in its time' : cut;
}

/**
 * @param {Export} item
 * @returns {string[]} What examples call a module's main export: as a rule, after the module.
 */
function mainNames({ subject, module }) {
  if (subject.name !== 'default') return [];
  const words = path.basename(module).replace(/\.[cm]?js$/, '');
  return [words.replace(/\W/g, ''), ...words.split(/\W/).slice(-1)];
}

module.exports = { Survey };
