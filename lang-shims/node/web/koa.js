// Koa, with @koa/router or koa-router. A router's middleware points to its table; koa-compose and
// koa-mount hide what they are given, so that is noted as they are called.
'use strict';

const { errorMonitor } = require('node:events');
const { whenLoaded } = require('../hooks/libraries');
const { after } = require('../hooks/wrap');
const { withDoor } = require('./entrance');
const { thrown } = require('./framework');
const reads = require('./reads');

/** @type {Set<any>} */
const applications = new Set();

/** @type {WeakMap<Function, {prefixes: string[], inner: any[]}>} */
const groups = new WeakMap();

/** @param {any} context */
function watchContext(context) {
  if (!reads.isWatching()) return;
  reads.watch(context.request, ['query', 'body', 'files']);
  reads.watchMethod(context.cookies, 'get', (_self, name) => reads.note('cookie', `${name}`));
}

function install() {
  whenLoaded({ name: 'koa', files: ['lib/application.js'] }, ({ exports: { prototype } }) => {
    after(prototype, 'createContext', watchContext);
    after(prototype, 'use', (app) => {
      if (!applications.has(app))
        app.on(errorMonitor, (/** @type {unknown} */ error) => (thrown.error = error));
      applications.add(app);
    });
  });
  whenLoaded({ name: 'koa-compose', files: ['index.js'] }, (module) => {
    after(module, 'exports', (composed, [inner]) => groups.set(composed, { prefixes: [], inner }));
  });
  whenLoaded({ name: 'koa-mount', files: ['index.js'] }, (module) => {
    after(module, 'exports', (mounted, [prefix, app]) => {
      if (typeof prefix !== 'string' || prefix === '/') return;
      groups.set(mounted, { prefixes: [prefix], inner: [app.middleware ?? app].flat() });
    });
  });
}

/**
 * @param {any[]} middleware
 * @param {string[]} prefixes
 * @returns {import('./framework').Route[]}
 */
function routesIn(middleware, prefixes) {
  return middleware.flatMap((fn) => {
    const group = groups.get(fn);
    if (group) return routesIn(group.inner, [...prefixes, ...group.prefixes]);
    if (!fn.router) {
      const mounted = fn.length === 1 ? 'handler' : 'middleware';
      return [{ methods: [], patterns: ['/', ...prefixes], handlers: [fn], mounted }];
    }
    return /** @type {any[]} */ (fn.router.stack).map(({ methods, path, stack }) => {
      stack.push(withDoor(stack.pop()));
      // A router's `use` makes a layer with no methods.
      const mounted = methods.length > 0 ? undefined : 'middleware';
      const own = mounted && typeof path !== 'string' ? '/' : path;
      return { methods, patterns: [...prefixes, own], handlers: stack, mounted };
    });
  });
}

/** @type {import('./framework').Framework} */
module.exports = {
  install,
  applications,
  start: (app) => app.callback(),
  routes: (app) => routesIn(app.middleware, []),
};
