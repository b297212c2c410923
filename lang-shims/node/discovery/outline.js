// Reads one source file into units: its named functions and variables, each with the names that
// it mentions and the sink that it may call. Scopes are ignored, which errs towards offering more.
'use strict';

const { isBuiltin } = require('node:module');
const { eachChild, parseProgram } = require('../internals');
const { handedIn } = require('./handed');

/**
 * @typedef {object} Unit
 * @property {string} file
 * @property {string} name Empty for the file's top level, `default` for its main export.
 * @property {string} [path] What an `entry` would call it, if it is a function that one can name.
 * @property {number} line
 * @property {number} endLine
 * @property {Set<string>} mentions
 * @property {Unit} [parent]
 * @property {string} [source] The module that it is imported from.
 * @property {string} [sink]
 * @property {boolean} [writes] It assigns to a computed key, or spells out SQL.
 * @property {boolean} [routes] It registers a handler of requests.
 */
/**
 * @typedef {object} Outline
 * @property {Unit[]} units
 * @property {Set<string>} imports
 * @property {Set<string>} exported Names that its export statements mention.
 * @property {{name: string, kind: string}[]} applications
 * @property {import('./handed').Handed[]} [handed]
 * @property {Map<number, any>} [functions] Their nodes, by line.
 */

const SINK_MODULES =
  /^(node:)?(child_process|fs|vm|https?|http2|net|tls|worker_threads|sqlite)(\/|$)/;
const SINK_GLOBALS = /^(eval|Function|fetch|Response|__nyx_probe)$/;
const SINK_METHODS = /^(query|execute|prepare|_compile)$/;
const ROUTE_METHODS = /^(get|post|put|patch|delete|all|use|route|register|createServer)$/;
const STATEMENT = /\b(select\b[^]*\bfrom|insert +into|update\b[^]*\bset|delete +from|where)\b/i;

/** @type {Record<string, string>} By the module that is called, and the name taken from it. */
const APPLICATIONS = {
  express: 'Express application',
  'express.Router': 'Express router',
  fastify: 'Fastify application',
  'fastify.fastify': 'Fastify application',
  koa: 'Koa application',
  connect: 'Connect application',
  'http.createServer': 'HTTP server',
  'https.createServer': 'HTTP server',
};

/** @param {any} node */
const isFunction = (node) => /Function/.test(node?.type);

/** @type {(node: any) => string | undefined} The name of a property, or of a member's. */
const keyOf = ({ computed, key, property = key }) =>
  computed || property.type === 'Literal' ? property.value?.toString() : property.name;

/**
 * @param {any} node
 * @returns {string | undefined} `a.b.c`, for an expression of that form.
 */
function dotted(node) {
  if (node.type === 'Identifier') return node.name;
  const owner = node.type === 'MemberExpression' && keyOf(node) && dotted(node.object);
  return owner ? `${owner}.${keyOf(node)}` : undefined;
}

/**
 * @param {any} node
 * @returns {any} The specifier's node, if it is a call of `require` or `import`.
 */
function specifierOf(node) {
  if (node.type === 'ImportExpression') return node.source;
  return node.callee?.name === 'require' ? node.arguments[0] : undefined;
}

class Outliner {
  /** @type {Outline} */
  outline = { units: [], imports: new Set(), exported: new Set(), applications: [] };

  /** @type {Map<string, string>} What each imported variable stands for, as `module.name`. */
  origins = new Map();

  /** How many functions are around the node that is being read. */
  depth = 0;

  /** @param {string} file */
  constructor(file) {
    this.file = file;
  }

  /**
   * @param {string} name
   * @param {any} node
   * @param {Unit} [parent]
   * @returns {Unit}
   */
  add(name, { loc }, parent) {
    const lines = { line: loc.start.line, endLine: loc.end.line };
    const unit = { file: this.file, name, ...lines, mentions: new Set(), parent };
    this.outline.units.push(unit);
    // What a function defines inside itself, it may call or hand out.
    if (this.depth > 0) parent?.mentions.add(name);
    return unit;
  }

  /**
   * @param {Unit} unit
   * @param {string} specifier
   */
  load(unit, specifier) {
    this.outline.imports.add(specifier);
    if (/^[./#]/.test(specifier)) unit.source = specifier;
    else if (SINK_MODULES.test(specifier) || !isBuiltin(specifier)) unit.sink ??= specifier;
  }

  /**
   * @param {any} node
   * @returns {string | undefined} The `module.name` that an expression stands for.
   */
  originOf(node) {
    if (node.type === 'Identifier') return this.origins.get(node.name);
    if (node.type !== 'MemberExpression') return specifierOf(node)?.value?.replace?.(/^node:/, '');
    const owner = this.originOf(node.object);
    return keyOf(node) === 'default' ? owner : owner && `${owner}.${keyOf(node)}`;
  }

  /**
   * Make a unit of a value that is given a name.
   * @param {string} target The name, with those of its owners.
   * @param {any} value
   * @param {Unit} parent
   */
  define(target, value, parent) {
    const path = target.replace(/^(module\.)?exports(\.|$)|\.prototype\b/g, '') || 'default';
    const name = path.replace(/^.*\./, '');
    const isExport = /^((module\.)?exports|default)\b/.test(target);
    if (isExport) this.outline.exported.add(path.split('.')[0]).add(value.name ?? name);
    const unit = this.add(name, value, parent);
    if (isFunction(value) && this.depth === 0) unit.path = path;
    if (value.id && value.id.name !== name) this.add(value.id.name, value, unit).mentions.add(name);
    const owner = path === 'default' && !value.id ? 'exports' : target;
    if (/^Class/.test(value.type)) {
      if (value.superClass) this.read(value.superClass, unit);
      this.members(path === 'default' ? (value.id?.name ?? path) : path, value.body.body, unit);
    } else if (value.type === 'ObjectExpression') {
      // Only code that picks a member by a computed key may reach them all.
      this.members(owner, value.properties, this.add(`${name}[]`, value, unit));
    } else {
      this.read(value, unit);
    }
  }

  /**
   * @param {string} owner
   * @param {any[]} members
   * @param {Unit} unit
   */
  members(owner, members, unit) {
    for (const member of members) {
      const key = member.key && member.value && keyOf(member);
      if (key && key !== 'constructor') this.define(`${owner}.${key}`, member.value, unit);
      else this.read(member, unit);
      if (key && unit.name.endsWith('[]')) unit.mentions.add(key);
    }
  }

  /**
   * @param {any} node A call, with or without `new`.
   * @param {Unit} unit
   */
  call(node, unit) {
    const { callee, arguments: args } = node;
    const method = (callee.type === 'MemberExpression' && keyOf(callee)) || '';
    if (SINK_METHODS.test(method)) unit.sink ??= `${method}()`;
    const takesHandler = args.length > 1 || /^(use|route|register|createServer)$/.test(method);
    if (ROUTE_METHODS.test(method) && takesHandler) unit.routes = true;
    const kind = APPLICATIONS[this.originOf(callee) ?? ''];
    if (typeof kind !== 'string') return;
    let top = unit;
    while (top.parent?.parent && !top.path) top = top.parent;
    unit.routes = true;
    const given = args.at(-1);
    const wraps = kind === 'HTTP server' && given && !isFunction(given);
    this.outline.applications.push({
      name: top.path ?? (top.name || 'app'),
      kind: wraps ? 'HTTP server for a handler' : kind,
    });
  }

  /**
   * @param {any} node A variable's declaration.
   * @param {Unit} unit
   */
  declare({ id, init }, unit) {
    const origin = this.originOf(init);
    if (id.type === 'Identifier') {
      if (origin) this.origins.set(id.name, origin);
      if (this.depth === 0 || isFunction(init)) this.define(id.name, init, unit);
      else this.read(init, unit);
    } else if (id.type === 'ObjectPattern' && (this.depth === 0 || origin)) {
      for (const property of id.properties) {
        const { value = property.argument } = property;
        const name = value.name ?? value.left?.name ?? '';
        const key = (property.key && keyOf(property)) ?? name;
        const part = this.add(name, property, unit);
        part.mentions.add(key);
        this.read(init, part);
        if (origin) this.origins.set(name, `${origin}.${key}`);
        if (part.sink === origin) part.sink &&= `${origin}.${key}`;
      }
    } else {
      [id, init].forEach((part) => this.read(part, unit));
    }
  }

  /**
   * @param {any} node An `import` or `export` statement with a list of names.
   * @param {Unit} unit
   */
  link(node, unit) {
    const from = node.source?.value;
    if (from) this.load(this.add('*', node, unit), from);
    for (const { local, imported, exported } of node.specifiers ?? []) {
      const part = this.add((exported ?? local).name ?? '', node, unit);
      part.mentions.add((imported ?? local).name);
      if (exported) this.outline.exported.add(local.name);
      if (!from) continue;
      this.load(part, from);
      const named = imported && imported.name !== 'default' ? `.${imported.name}` : '';
      this.origins.set(local.name, from.replace(/^node:/, '') + named);
      part.sink &&= from + named;
    }
  }

  /**
   * @param {any} node
   * @param {Unit} unit
   * @returns {boolean} Whether the node gives something a name, and has been read.
   */
  naming(node, unit) {
    const { type, declaration, left, right } = node;
    const target = type === 'AssignmentExpression' && dotted(left);
    if (type === 'VariableDeclarator' && node.init) {
      this.declare(node, unit);
    } else if (target && (this.depth === 0 || isFunction(right))) {
      this.define(target, right, unit);
      // In `a = b = value`, both stand for the value.
      const inner = right.type === 'AssignmentExpression' && dotted(right.left);
      const alias = /^(module\.)?exports$/.test(target) ? 'default' : target.replace(/^.*\./, '');
      if (inner) this.add(alias, node, unit).mentions.add(inner.replace(/^.*\./, ''));
    } else if (type === 'ExportDefaultDeclaration') {
      this.define('default', declaration, unit);
    } else if (type === 'ExportNamedDeclaration' && declaration) {
      for (const { id } of declaration.declarations ?? [declaration]) {
        this.outline.exported.add(id.name);
      }
      this.visit(declaration, unit);
    } else if (/^(Import|Export\w+)Declaration$/.test(type)) {
      this.link(node, unit);
    } else if (/^(Function|Class)Declaration$/.test(type)) {
      this.define(node.id.name, node, unit);
    } else {
      return false;
    }
    return true;
  }

  /** @type {(node: any, unit: Unit) => void} */
  visit(node, unit) {
    if (!this.naming(node, unit)) this.read(node, unit);
  }

  /** @type {(node: any, unit: Unit) => void} */
  read(node, unit) {
    const { type } = node;
    if (type === 'AssignmentExpression' && node.left.computed && !keyOf(node.left)) {
      unit.writes = true;
    }
    const specifier = specifierOf(node);
    if (typeof specifier?.value === 'string') this.load(unit, specifier.value);
    else if (specifier) unit.sink ??= 'a computed import';
    if (type === 'Identifier') {
      unit.mentions.add(node.name);
      if (SINK_GLOBALS.test(node.name)) unit.sink ??= node.name;
    } else if (type === 'PrivateIdentifier') {
      unit.mentions.add(node.name);
    } else if (type === 'MemberExpression' && node.computed) {
      unit.mentions.add(keyOf(node) ?? `${dotted(node.object)?.replace(/^.*\./, '')}[]`);
    } else if (type === 'Literal' || type === 'TemplateElement') {
      unit.writes ||= STATEMENT.test((node.raw ?? node.value.raw).slice(0, 500));
    } else if (node.callee) {
      this.call(node, unit);
    }
    const step = Number(isFunction(node));
    this.depth += step;
    eachChild(node, (child) => child !== node.id && this.visit(child, unit));
    this.depth -= step;
  }
}

/**
 * @param {string} file
 * @param {string} source
 * @returns {Outline} Throws if the source does not parse.
 */
function outlineOf(file, source) {
  const program = parseProgram(source, { locations: true });
  const outliner = new Outliner(file);
  outliner.read(program, outliner.add('', program));
  return { ...outliner.outline, ...handedIn(program) };
}

/** @param {string} sink A unit's. Any other is a package, which only may be one. */
const isSink = (sink) => SINK_MODULES.test(sink.split('.')[0]);

/** @param {string} name */
const isSinkName = (name) => SINK_GLOBALS.test(name) || SINK_METHODS.test(name);

module.exports = { ROUTE_METHODS, isSink, isSinkName, outlineOf };
