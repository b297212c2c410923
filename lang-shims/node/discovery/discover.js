// Answers `discover`: a project's applications, scripts and functions, and a package's exports.
'use strict';

const { readdirSync, realpathSync, statSync } = require('node:fs');
const path = require('node:path');
const { homeOf, sourceOf } = require('../stack');
const { packageOf } = require('../target/import');
const { Delegate } = require('./delegate');
const { Examples } = require('./examples');
const { Graph } = require('./graph');
const { Survey } = require('./survey');
const { Uncovered } = require('./uncovered');

/** @typedef {import('./survey').Offer} Offer */
/** @typedef {import('./outline').Unit} Unit */
/** @typedef {{file: string, offer: Offer}} Program An application or a script. */

const MAX_CALLERS = 3;
const MAX_FALLBACK = 40;

/** These count only in a project that has no application of a better kind. */
const LESSER_APPLICATIONS = ['HTTP server for a handler', 'Express router'];

/** @param {string} file A pipe or a device would never end. */
const textOf = (file) =>
  statSync(file, { throwIfNoEntry: false })?.isFile() ? sourceOf(file) : '';

/**
 * @param {string} folder
 * @returns {any}
 */
function manifestIn(folder) {
  try {
    return JSON.parse(textOf(`${folder}/package.json`)) ?? {};
  } catch {
    return {};
  }
}

/** @param {string} folder */
const readmesIn = (folder) =>
  readdirSync(folder)
    .filter((name) => /^readme\b/i.test(name))
    .map((name) => `${folder}/${name}`);

/**
 * @param {unknown} value A package's `exports`, or a part of them.
 * @returns {string[]}
 */
const leavesOf = (value) =>
  typeof value === 'string' ? [value] : Object.values(value ?? {}).flatMap(leavesOf);

/**
 * @param {string} project
 * @returns {string[]} The files that its package.json offers, which may be built and so unlisted.
 */
function mainFiles(project) {
  const { main, exports } = manifestIn(project);
  return leavesOf([main, exports]).flatMap((name) => {
    try {
      const file = require.resolve(path.resolve(project, name));
      return /\.[cm]?js$/.test(file) && file.startsWith(`${project}/`) ? [file] : [];
    } catch {
      return [];
    }
  });
}

class Project {
  /**
   * @param {{project: string, files?: string[], tests?: string[]}} request
   * @param {Survey} survey
   */
  constructor({ project, files = [], tests = [] }, survey) {
    this.root = realpathSync(project);
    this.survey = survey;
    const listed = files.map((file) => path.join(this.root, file));
    this.files = [...new Set([...listed, ...mainFiles(this.root)])];
    this.graph = new Graph(this.files, survey.deadline);
    const texts = [...tests.map((file) => path.join(this.root, file)), ...readmesIn(this.root)];
    this.examples = new Examples([...texts, ...this.files].map(textOf));
    this.applications = this.#applications();
    this.scripts = this.#scripts();
    for (const [file, why] of this.graph.unread) survey.missed.push({ ...why, file });
    const sources = new Set(listed);
    this.built = [...this.graph.outlines.keys()].filter((file) => !sources.has(file));
  }

  /** @param {string} file */
  relative(file) {
    return path.relative(this.root, file);
  }

  /** @returns {Program[]} */
  #applications() {
    const all = this.files.flatMap((file) => {
      const found = this.graph.outlines.get(file)?.applications ?? [];
      return found.map(({ name, kind }) => ({ file, name, kind }));
    });
    const rank = (/** @type {{kind: string}} */ { kind }) => LESSER_APPLICATIONS.indexOf(kind);
    const best = Math.min(...all.map(rank));
    return all
      .filter((each) => rank(each) === best)
      .map(({ file, name, kind }) => ({
        file,
        offer: { app: `${this.relative(file)}:${name}`, about: { why: kind } },
      }));
  }

  /** @returns {Program[]} */
  #scripts() {
    const folders = new Set([this.root, ...this.files.map((file) => packageOf(file) ?? '')]);
    return [...folders]
      .filter((folder) => `${folder}/`.startsWith(`${this.root}/`))
      .flatMap((folder) => leavesOf(manifestIn(folder).bin).map((bin) => path.join(folder, bin)))
      .filter((file) => /\.[cm]?js$/.test(file) || /^#!.*\bnode\b/.test(textOf(file)))
      .filter((file) => textOf(file) !== '')
      .map((file) => ({
        file,
        offer: {
          name: this.relative(file),
          command: ['node', this.relative(file), '{input}'],
          about: { why: 'a script in package.json' },
        },
      }));
  }

  /**
   * @param {Unit} unit
   * @param {Offer['about']} about
   * @returns {Offer}
   */
  offerOf({ file, path: name, name: short }, about) {
    const seeds = [...new Set(this.examples.of([short]).flat())].filter(Boolean).slice(0, 4);
    return { entry: `${this.relative(file)}:${name}`, seeds, about };
  }

  /**
   * Load the files that export any of the units, and give those exports their offers.
   * @param {(unit: Unit) => boolean} matters
   * @returns {Promise<{unit: Unit, offer: Offer}[]>} The exports of files that did not load. They
   * are offered all the same, so that the run says what is missing.
   */
  async examine(matters) {
    const { graph, survey } = this;
    const unloaded = [];
    const mains = mainFiles(this.root);
    for (const file of this.files) {
      const { units = [], exported = new Set() } = graph.outlines.get(file) ?? {};
      if (!mains.includes(file) && (exported.size === 0 || !units.some(matters))) continue;
      const { error } = await survey.list(`./${this.relative(file)}`);
      if (!error) continue;
      survey.notes.push(`${this.relative(file)} did not load: ${error}`);
      const known = units.filter((unit) => matters(unit) && exported.has(unit.path?.split('.')[0]));
      for (const unit of known) {
        const about = { why: 'exported', ...graph.signsOf([unit]) };
        unloaded.push({ unit, offer: this.offerOf(unit, about) });
      }
      const isRun = [...this.applications, ...this.scripts].some((program) =>
        graph.importedBy(program.file).has(file),
      );
      if (known.length === 0 && !isRun)
        survey.missed.push({ cause: 'unloaded', file, detail: error });
    }
    await survey.examine(graph, this.examples, (item) => {
      const { handler, file, name, made, callee } = item.subject;
      /** @param {Program} program */
      const isApplication = ({ offer }) => offer.app === `${this.relative(item.file)}:${name}`;
      if (this.applications.some(isApplication)) return false;
      if (handler && this.applications.length > 0) return false;
      const units = survey.unitsOf(graph, item);
      if (units.length === 0) return !homeOf(file);
      // A class matters if one of its methods does, which shows only once it is built.
      const inFile = !made && graph.outlines.get(file)?.units.some(matters);
      return (
        units.some(matters) ||
        Boolean(inFile && (callee.startsWith('new ') || /^(create|make)/.test(name)))
      );
    });
    return unloaded;
  }

  /** @returns {Promise<Offer[]>} */
  async everything() {
    const { sinks, writers } = this.graph;
    const unloaded = await this.examine((unit) => sinks.has(unit) || writers.has(unit));
    const { graph, survey } = this;
    const offered = survey.exports.flatMap((item) =>
      item.offers.length > 0 ? survey.unitsOf(graph, item) : [],
    );
    const uncovered = new Uncovered(graph, [...offered, ...unloaded.map(({ unit }) => unit)], {
      applications: this.applications.map(({ file }) => file),
      scripts: this.scripts.map(({ file }) => file),
    });
    for (const file of graph.outlines.keys()) survey.missed.push(...uncovered.in(file));
    return [
      ...[...this.applications, ...this.scripts, ...unloaded].map(({ offer }) => offer),
      ...this.survey.exports.flatMap(({ offers }) => offers),
    ];
  }

  /**
   * @param {[string, number][]} places
   * @returns {Promise<Offer[]>} The targets that may run those lines.
   */
  async around(places) {
    const { graph, survey } = this;
    const starts = places.map(([file, line]) => graph.unitsAt(path.join(this.root, file), line));
    const all = graph.callersOf(starts.flat());
    const unloaded = await this.examine((unit) => all.has(unit));
    const exports = survey.exports.map((item) => ({ item, units: survey.unitsOf(graph, item) }));

    return starts.flatMap((start, index) => {
      const callers = [...graph.callersOf(start)];
      const near = new Set(
        callers.flatMap((unit) => exports.filter(({ units }) => units.includes(unit))),
      );
      const callable = [...near].filter(({ item }) => !item.subject.handler);
      const offers = callable
        .slice(0, MAX_CALLERS)
        .flatMap(({ item }) =>
          item.offers.length > 0 ? item.offers : [survey.plainOffer(item, 'may run the line')],
        );
      offers.push(
        ...unloaded.filter(({ unit }) => callers.includes(unit)).map(({ offer }) => offer),
      );

      /** @param {Program} program */
      const imports = ({ file }) => graph.importedBy(file).has(start[0]?.file);
      if (callers.some((unit) => unit.routes)) {
        // Routes that are loaded by a computed name show no import.
        const linked = this.applications.filter(imports);
        offers.push(...(linked.length > 0 ? linked : this.applications).map(({ offer }) => offer));
      }
      offers.push(...this.scripts.filter(imports).map(({ offer }) => offer));

      /** @type {Unit | undefined} */
      let enclosing = start.find((unit) => unit.path) ?? start[0];
      while (enclosing && !enclosing.path) enclosing = enclosing.parent;
      const isOffered = [...near].some(({ units }) => enclosing && units.includes(enclosing));
      const isListed = unloaded.some(({ unit }) => unit === enclosing);
      if (enclosing && !enclosing.routes && !isOffered && !isListed) {
        offers.push(this.offerOf(enclosing, { why: 'holds the line', private: true }));
      }
      return offers.map((offer) => ({ ...offer, about: { ...offer.about, places: [index] } }));
    });
  }
}

/**
 * @param {string} module
 * @param {Survey} survey
 * @returns {Promise<Offer[]>}
 */
async function exportsOf(module, survey) {
  const { file, error } = await survey.list(module);
  if (!file) {
    survey.notes.push(`${module} did not load: ${error}`);
    return [];
  }
  const home = homeOf(file) ?? packageOf(file) ?? path.dirname(file);
  const manifest = manifestIn(home);
  const isRoot = !/^[./]/.test(module) && home.endsWith(`/${module}`);
  for (const key of isRoot ? Object.keys(manifest.exports ?? {}) : []) {
    if (/^\.\/[^*]*$/.test(key) && !key.endsWith('.json')) await survey.list(module + key.slice(1));
  }
  const files = survey.exports.flatMap((item) => [item.file, item.subject.file]);
  const graph = new Graph(
    files.filter((each) => each.startsWith(`${home}/`)),
    survey.deadline,
  );
  for (const [unread, why] of graph.unread) survey.missed.push({ ...why, file: unread });
  const main = survey.exports.find(({ subject }) => subject.name === 'default');
  const texts = [...readmesIn(home), ...graph.outlines.keys()].map(textOf);
  const imported = /([\w$]+)(?: *= *require\(| from )['"]([^'"]+)/g;
  for (const [, alias, from] of texts.slice(0, 1).flatMap((text) => [...text.matchAll(imported)])) {
    if (from === manifest.name) main?.subject.aliases.push(alias);
  }
  await survey.examine(graph, new Examples(texts), () => true);

  const idle = survey.exports.filter(({ offers }) => offers.length === 0);
  if (idle.length === survey.exports.length) {
    const detail = `no trial got to a sink, and only ${MAX_FALLBACK} of its exports are listed`;
    if (
      idle
        .slice(MAX_FALLBACK)
        .some((item) => survey.unitsOf(graph, item).some((unit) => graph.sinks.has(unit)))
    ) {
      survey.missed.push({ cause: 'bound', detail });
    }
    return idle.slice(0, MAX_FALLBACK).map((item) => survey.plainOffer(item, 'exported'));
  }
  if (idle.length > 0) {
    const reason = 'no trial of them took its input to a sink';
    survey.notes.push(`${idle.length} functions of ${module} were left out: ${reason}`);
  }
  return survey.exports.flatMap(({ offers }) => offers);
}

/**
 * @param {any} request The `discover` message.
 * @returns {Promise<object>} The answer.
 */
async function discover(request) {
  const { project, files = [], modules = [], places, timeout_ms: budget = 60000 } = request;
  const deadline = performance.now() + 0.85 * budget;
  const root = realpathSync(project);
  const delegate = new Delegate(root);
  /** @type {string[]} */
  const built = [];
  /** @type {((survey: Survey) => Promise<Offer[]>)[]} */
  const jobs = modules.map((/** @type {string} */ name) => exportsOf.bind(null, name));
  if (files.length > 0 || modules.length === 0) {
    jobs.unshift((survey) => {
      const own = new Project(request, survey);
      built.push(...own.built.map((file) => own.relative(file)));
      return places ? own.around(places) : own.everything();
    });
  }
  const targets = [];
  const notes = [];
  const missed = [];
  try {
    for (const job of jobs) {
      const survey = new Survey(delegate, deadline);
      targets.push(...(await job(survey)));
      notes.push(...survey.notes);
      for (const item of survey.missed)
        missed.push({ ...item, file: item.file && path.relative(root, item.file) });
    }
    return { type: 'discovered', targets, notes, missed, built };
  } catch (/** @type {any} */ error) {
    return { type: 'failed', error: `${error?.stack ?? error}` };
  } finally {
    delegate.stop();
  }
}

module.exports = { discover };
