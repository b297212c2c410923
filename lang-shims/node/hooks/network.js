// Hooks on outgoing requests: fetch, undici, node:http and node:https, on which the other clients
// are built, and plain connections.
'use strict';

const { subscribe } = require('node:diagnostics_channel');
const { Socket } = require('node:net');
const recorder = require('../recorder');
const { callSites } = require('../stack');
const { whenBuiltInLoaded, whenLoaded } = require('./libraries');
const { hook } = require('./wrap');

const UNDICI = { name: 'undici', files: ['index.js'] };

/** The hosts that have a record for this input, which the layers below do not repeat. */
let requested = { input: {}, hosts: new Set() };

function requestedHosts() {
  const input = recorder.input();
  if (requested.input !== input) requested = { input, hosts: new Set() };
  return requested.hosts;
}

/**
 * @param {string} host As it would be looked up.
 * @returns {string} As part of a URL, where none of its characters can end it.
 */
function asHost(host) {
  if (/^[\da-f]*:[\da-f:.]*$/i.test(host)) return `[${host}]`;
  return host.replace(/[^\w.-]/g, (letter) => encodeURIComponent(Buffer.from(letter).toString()));
}

/**
 * @param {string} callee
 * @param {string} host
 * @param {string} address
 * @param {NodeJS.CallSite[]} sites
 */
function recordAddress(callee, host, address, sites) {
  requestedHosts().add(host.toLowerCase());
  recorder.record(callee, [address], sites);
}

/**
 * @param {string} callee
 * @returns {import('./wrap').Observer} For a function that takes a URL or a Request first.
 */
function fetching(callee) {
  return ([resource], sites) => {
    const url = new URL(resource?.url ?? resource);
    if (/^https?:$/.test(url.protocol)) recordAddress(callee, url.hostname, url.href, sites);
  };
}

/** @param {any} message From any copy of undici, Node's own included. */
function onUndiciRequest({ request }) {
  if (!recorder.isRecording()) return;
  let origin;
  try {
    origin = new URL(request.origin);
  } catch {
    return;
  }
  if (requestedHosts().has(origin.hostname)) return;
  const url = origin.origin + `${request.path}`.replace(/^\/?/, '/');
  recordAddress('undici.request', origin.hostname, url, callSites(onUndiciRequest));
}

/** Every request passes through its agent, once its URL and options have been merged. */
function instrumentHttp() {
  hook(require('node:http').Agent.prototype, 'addRequest', ([request, options], sites) => {
    if (options.socketPath) return;
    const { protocol, path } = request;
    const host = asHost(options.host);
    const url = `${protocol}//${host}:${options.port}${path.replace(/^\/?/, '/')}`;
    recordAddress('http.ClientRequest', host, url, sites);
  });
}

/** @type {import('./wrap').Observer} */
function connecting(args, sites) {
  // net.connect passes its arguments on as one list.
  const [first, second] = args.flat();
  const {
    host: name,
    port,
    path,
  } = typeof first === 'object' ? first : { host: second, port: first, path: '' };
  // Pools and logs connect to their fixed hosts at times that have nothing to do with the input.
  if (path || typeof name !== 'string' || !recorder.holdsMarker(name)) return;
  const host = asHost(name);
  if (requestedHosts().has(host.toLowerCase())) return;
  recorder.record('net.connect', [`${host}:${Number(port)}`], sites);
}

function install() {
  hook(globalThis, 'fetch', fetching('fetch'));
  hook(Socket.prototype, 'connect', connecting);
  subscribe('undici:request:create', onUndiciRequest);
  whenBuiltInLoaded(['http', 'https'], instrumentHttp);
  whenLoaded(UNDICI, ({ exports }) => hook(exports, 'fetch', fetching('undici.fetch')));
}

module.exports = { install };
