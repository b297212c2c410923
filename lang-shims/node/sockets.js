// Follows outgoing connections: which failed, and which are waiting for an answer. An open but
// idle connection, such as one in a pool, is not work.
'use strict';

const { errorMonitor } = require('node:events');
const { Socket } = require('node:net');

/** A reply can come in pieces, so a connection counts as busy for this long after one. */
const REPLY_GAP_MS = 2;

/** @type {Map<Socket, {unanswered: boolean, answeredAt: number, oneWay: boolean}>} */
const connections = new Map();

let uses = 0;
let refusals = 0;

/** @param {Socket} socket */
function follow(socket) {
  if (connections.has(socket)) return;
  connections.set(socket, { unanswered: false, answeredAt: 0, oneWay: false });
  socket.once('close', () => connections.delete(socket));
  /** @type {NodeJS.EventEmitter} */ (socket).on(errorMonitor, (/** @type {any} */ error) => {
    if (/^(connect|getaddrinfo)$/.test((error?.errors?.[0] ?? error)?.syscall)) refusals++;
  });
}

/**
 * @param {string} method
 * @param {(socket: any) => void} note
 */
function before(method, note) {
  const prototype = /** @type {any} */ (Socket.prototype);
  const original = prototype[method];
  prototype[method] = function (/** @type {unknown[]} */ ...args) {
    note(this);
    return Reflect.apply(original, this, args);
  };
}

function install() {
  before('connect', follow);
  before('_writeGeneric', (socket) => {
    // TLS over a connection that is already open never calls connect.
    if (socket.encrypted && !socket.server) follow(socket);
    const state = connections.get(socket);
    if (!state) return;
    state.unanswered = true;
    uses++;
  });
  before('push', (socket) => {
    const state = connections.get(socket);
    if (!state) return;
    state.unanswered = state.oneWay = false;
    state.answeredAt = performance.now();
  });
}

/**
 * @param {boolean} patient False once a connection that has not answered is taken to be one
 * that never does, like a log's. Later inputs do not wait for it.
 * @returns {boolean} Whether any connection is in the middle of an exchange.
 */
function isBusy(patient) {
  let busy = false;
  for (const [socket, state] of connections) {
    if (socket.destroyed) continue;
    if (state.unanswered && !patient) state.oneWay = true;
    busy ||= patient && (socket.connecting || performance.now() - state.answeredAt < REPLY_GAP_MS);
    busy ||= state.unanswered && !state.oneWay;
  }
  return busy;
}

/** Keep no connection from letting the event loop drain. */
function release() {
  for (const socket of connections.keys()) /** @type {any} */ (socket)._handle?.unref?.();
}

module.exports = {
  anyOpen: () => connections.size > 0,
  install,
  isBusy,
  refusals: () => refusals,
  release,
  uses: () => uses,
};
