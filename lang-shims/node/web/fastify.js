// Fastify. It announces each instance on a diagnostics channel, and each route to a hook.
'use strict';

const { subscribe } = require('node:diagnostics_channel');
const { after } = require('../hooks/wrap');
const { withDoor } = require('./entrance');
const { leavesOf } = require('./examples');
const { mountedAt } = require('./express');
const { thrown } = require('./framework');
const reads = require('./reads');

/** @typedef {import('./framework').Route} Route */

/** The place of each part of a route's schema. */
const PLACES = { params: 'path', querystring: 'query', query: 'query', headers: 'header' };
const FORM = 'application/x-www-form-urlencoded';

/** @type {Set<any>} */
const applications = new Set();

/** @type {WeakMap<object, {options: any, url: string, scope: any}[]>} */
const registered = new WeakMap();

/** @type {WeakMap<object, Route[]>} The pages for a missing address. */
const unrouted = new WeakMap();

/** @param {any} message */
function onInstance({ fastify }) {
  /** @type {{options: any, url: string, scope: any}[]} */
  const routes = [];
  applications.add(fastify);
  registered.set(fastify, routes);
  /** @type {(this: unknown, options: any) => void} */
  const onRoute = function (options) {
    options.handler = withDoor(options.handler);
    // Fastify goes on to use the same options for the URL with a slash at its end.
    routes.push({ options, url: options.url, scope: this });
  };
  /** @type {(request: any, reply: unknown, done: () => void) => void} */
  const onRequest = (request, _reply, done) => {
    reads.watch(request, ['query', 'body', 'cookies']);
    if (request.file && reads.isWatching()) {
      for (const method of ['file', 'files', 'parts']) {
        reads.watchMethod(request, method, () => reads.note('file', 'file'));
      }
    }
    done();
  };
  /** @type {(request: unknown, reply: unknown, error: unknown, done: () => void) => void} */
  const onError = (_request, _reply, error, done) => {
    thrown.error = error;
    done();
  };
  for (const [name, hook] of Object.entries({ onRoute, onRequest, onError })) {
    fastify.addHook(name, hook);
  }
  /** @type {Route[]} */
  const others = [];
  unrouted.set(fastify, others);
  after(fastify, 'setNotFoundHandler', (_result, args, scope) => {
    const handlers = args.filter((each) => typeof each === 'function');
    if (handlers.length === 0) return;
    others.push({
      methods: ['GET', 'POST'],
      patterns: [scope.prefix, '/*'],
      handlers,
      optional: true,
    });
  });
}

/**
 * @param {any} scope
 * @returns {Route[]} What its `use` was given, which @fastify/middie and @fastify/express add.
 */
function mountsOf(scope) {
  const key = Object.getOwnPropertySymbols(scope).find(({ description }) =>
    description?.endsWith('-middlewares'),
  );
  return /** @type {any[][]} */ (key ? scope[key] : []).flatMap((args) => {
    const prefix = typeof args[0] === 'string' ? args[0] : '/';
    const functions = args.flat().filter((each) => typeof each === 'function');
    return functions.flatMap((fn) => mountedAt(prefix, fn));
  });
}

/**
 * @param {any} schemas A route's `schema`.
 * @param {any} scope The instance of the plugin that has the route.
 * @returns {import('./examples').Input[]}
 */
function inputsOf(schemas, scope) {
  /** @type {(schema: any, place: string) => import('./examples').Input[]} */
  const declared = (schema, place) =>
    leavesOf(schema?.isFluentSchema ? schema.valueOf() : schema, (id) => scope.getSchema(id)).map(
      ([name, value]) => [place, place === 'json' ? name : name.replace(/\.0$/, ''), value],
    );
  const { body } = schemas;
  return [
    ...Object.entries(PLACES).flatMap(([part, place]) => declared(schemas[part], place)),
    ...declared(body?.content ? body.content['application/json']?.schema : body, 'json'),
    ...declared(body?.content?.[FORM]?.schema, 'form'),
  ];
}

/** @type {import('./framework').Framework} */
module.exports = {
  install: () => subscribe('fastify.initialization', onInstance),
  applications,
  async start(app) {
    await app.ready();
    return app.routing;
  },
  routes: (app) => [
    ...mountsOf(app),
    ...(registered.get(app) ?? []).map(({ options, url, scope }) => ({
      methods: [options.method].flat(),
      patterns: [url],
      handlers: [options.preValidation, options.preHandler, options.handler].flat().filter(Boolean),
      bodies:
        scope.hasContentTypeParser(FORM) && !options.schema?.body ? ['json', 'form'] : ['json'],
      inputs: inputsOf(options.schema ?? {}, scope),
    })),
    ...(unrouted.get(app) ?? []),
  ],
};
