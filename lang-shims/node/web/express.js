// Express 4 and 5. A router keeps only a matcher for a mount prefix, so prefixes are noted as
// they are registered.
'use strict';

const { whenLoaded } = require('../hooks/libraries');
const { after } = require('../hooks/wrap');
const { withDoor } = require('./entrance');
const { thrown, uploads } = require('./framework');

/** @typedef {import('./framework').Route} Route */

/** @type {Record<string, string>} The place that each of body-parser's middleware fills. */
const PARSERS = {
  jsonParser: 'json',
  urlencodedParser: 'form',
  textParser: 'body',
  rawParser: 'body',
};

/** @type {Set<any>} */
const applications = new Set();

/** @type {WeakMap<object, {prefix: any, mounted: any}>} By layer. */
const mounts = new WeakMap();

/** @type {Function | undefined} */
let createApplication;

/**
 * @param {any} value An application, a router or any other middleware.
 * @returns {any[] | undefined}
 */
function layersOf(value) {
  if (!applications.has(value)) return Array.isArray(value.stack) ? value.stack : undefined;
  return (value.lazyrouter ? value._router : value.router)?.stack ?? [];
}

/** @param {any} prototype That of applications or of routers. */
function watchMounts(prototype) {
  after(prototype, 'use', (_result, args, self) => {
    const functions = args.flat(Infinity).filter((each) => typeof each === 'function');
    const prefix = [args[0]].flat(Infinity)[0] === functions[0] ? '/' : args[0];
    const layers = layersOf(self)?.slice(-functions.length) ?? [];
    layers.forEach((layer, index) => mounts.set(layer, { prefix, mounted: functions[index] }));
  });
}

/** @type {import('../hooks/libraries').Instrument} */
function watchErrors({ exports: { prototype } }) {
  const method = prototype.handleError ? 'handleError' : 'handle_error';
  after(prototype, method, (_result, [error]) => (thrown.error = error));
}

function install() {
  whenLoaded({ name: 'express', files: ['lib/application.js'] }, ({ exports }) => {
    after(exports, 'init', (_result, _args, app) => applications.add(app));
    watchMounts(exports);
  });
  whenLoaded(
    { name: 'express', files: ['index.js'] },
    ({ exports }) => (createApplication = exports),
  );
  whenLoaded({ name: 'express', files: ['lib/router/index.js'] }, ({ exports }) =>
    watchMounts(exports),
  );
  whenLoaded({ name: 'router', files: ['index.js'], isOptional: true }, ({ exports }) =>
    watchMounts(exports.prototype),
  );
  whenLoaded({ name: 'express', files: ['lib/router/layer.js'] }, watchErrors);
  whenLoaded({ name: 'router', files: ['lib/layer.js'], isOptional: true }, watchErrors);
  whenLoaded({ name: 'finalhandler', files: ['index.js'] }, (loaded) => {
    const finalHandler = loaded.exports;
    /** @type {(request: unknown, response: unknown, options?: object) => Function} */
    loaded.exports = (request, response, options) => {
      // Anywhere but in production, the error page shows the exception.
      const finish = finalHandler(request, response, { ...options, env: 'production' });
      return (/** @type {unknown} */ error) => finish((thrown.error = error));
    };
  });
}

/**
 * @param {Function[]} middleware
 * @param {Route} route
 * @returns {Route} With what that middleware reads from the body.
 */
function withParsers(middleware, route) {
  const all = [...middleware, ...route.handlers];
  const files = all.flatMap((fn) => uploads.get(fn) ?? []);
  const bodies = all.flatMap((fn) => (uploads.has(fn) ? 'form' : (PARSERS[fn.name] ?? [])));
  return {
    ...route,
    bodies: bodies.length > 0 ? bodies : undefined,
    inputs: files.map((name) => ['file', name]),
  };
}

/** @type {(layer: any) => Function} */
function doorOf(layer) {
  layer.handle = withDoor(layer.handle);
  return layer.handle;
}

/**
 * @param {any} route
 * @param {(string | RegExp)[]} prefixes
 * @returns {Route[]} One for each of its paths and methods.
 */
function routesOfLayer(route, prefixes) {
  const named = Object.keys(route.methods).filter((method) => method !== '_all');
  // `all` beside other methods is their middleware. app.all registers every method by name.
  const methods = named.length === 0 || named.length > 20 ? ['all'] : named;
  return [route.path].flat(Infinity).flatMap((path) =>
    methods.map((method) => ({
      methods: [method.toUpperCase()],
      patterns: [...prefixes, path],
      handlers: /** @type {any[]} */ (route.stack)
        .filter(
          (layer) =>
            [undefined, method === 'all' ? 'get' : method].includes(layer.method) &&
            layer.handle.length < 4,
        )
        .map((layer, index, all) => (index === all.length - 1 ? doorOf(layer) : layer.handle)),
    })),
  );
}

/**
 * @param {any[]} layers
 * @param {(string | RegExp)[]} prefixes
 * @param {Function[]} inherited The body parsers that come before these layers.
 * @param {any[]} above The routers that lead here, since one can be mounted inside itself.
 * @returns {Route[]}
 */
function routesIn(layers, prefixes, inherited, above) {
  const parsers = [...inherited];
  return layers.flatMap((layer) => {
    if (layer.route) {
      return routesOfLayer(layer.route, prefixes).map((route) => withParsers(parsers, route));
    }
    const { prefix = '/', mounted = layer.handle } = mounts.get(layer) ?? {};
    if (Object.hasOwn(PARSERS, mounted.name) || uploads.has(mounted)) parsers.push(mounted);
    const inner = layersOf(mounted);
    return [prefix].flat(Infinity).flatMap((each) => {
      const patterns = [...prefixes, each];
      if (above.includes(inner)) return [];
      if (inner) return routesIn(inner, patterns, parsers, [...above, inner]);
      if (mounted.length > 3) return []; // It handles errors.
      const kind = [1, 2].includes(mounted.length) ? 'handler' : 'middleware';
      return [
        withParsers(parsers, { methods: [], patterns, handlers: [doorOf(layer)], mounted: kind }),
      ];
    });
  });
}

/**
 * @param {string} prefix
 * @param {Function} fn A router, or middleware, that another framework has taken in.
 * @returns {Route[]}
 */
function mountedAt(prefix, fn) {
  // That framework holds the function itself, so nothing can be put in its place.
  const layer = Object.defineProperty({}, 'handle', { get: () => fn, set() {} });
  return routesIn([layer], [prefix], [], []);
}

/** @type {import('./framework').Framework & {mountedAt: typeof mountedAt}} */
module.exports = {
  mountedAt,
  install,
  applications,
  adopt: (value) =>
    value.handle && layersOf(value) ? createApplication?.().use(value) : undefined,
  start: (app) => app,
  routes: (app) => routesIn(layersOf(app) ?? [], [], [], []),
};
