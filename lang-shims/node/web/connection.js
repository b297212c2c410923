// Serves requests over connections in memory, through Node's own HTTP parser, and keeps the
// application's servers from binding a port.
'use strict';

const http = require('node:http');
const { Server } = require('node:net');
const { Duplex } = require('node:stream');
const { fromWire } = require('./response');

const LOOPBACK = { address: '127.0.0.1', family: 'IPv4', port: 80 };

/** Room for the part of a body that is recorded, even in very small chunks. */
const MAX_BYTES = 4 << 20;

/** The server's end of one request. */
class Connection extends Duplex {
  remoteAddress = LOOPBACK.address;
  remoteFamily = LOOPBACK.family;
  remotePort = 49152;
  localAddress = LOOPBACK.address;
  localPort = LOOPBACK.port;

  /** @type {Buffer[]} */
  #written = [];
  #size = 0;

  _read() {}

  /** @type {Duplex['_write']} */
  _write(chunk, _encoding, done) {
    if (this.#size < MAX_BYTES) this.#written.push(chunk);
    // A stream of events has no end to wait for.
    if (this.#size === 0 && /^content-type: text\/event-stream/im.test(chunk))
      this.emit('answered');
    this.#size += chunk.length;
    done();
  }

  /** @type {Duplex['_final']} */
  _final(done) {
    this.emit('answered');
    done();
  }

  response() {
    return fromWire(Buffer.concat(this.#written));
  }

  address() {
    return LOOPBACK;
  }
}

for (const name of ['ref', 'unref', 'setKeepAlive', 'setNoDelay', 'setTimeout']) {
  /** @type {any} */ (Connection.prototype)[name] = function () {
    return this;
  };
}

/**
 * @param {http.RequestListener} handler
 * @returns {(request: Buffer, answered: () => void) => Connection} Sends one request.
 */
function connector(handler) {
  const server = http.createServer((request, response) => {
    const { socket } = request;
    response.once('finish', () => socket.emit('answered'));
    handler(request, response);
  });
  return (request, answered) => {
    const connection = new Connection();
    connection.on('answered', answered).on('close', answered);
    server.emit('connection', connection);
    connection.push(request);
    return connection;
  };
}

/**
 * Make `listen` succeed on web servers without a socket, which a sandbox may refuse.
 * @param {(server: Server) => void} note
 */
function interceptListening(note) {
  const { listen } = Server.prototype;
  Server.prototype.listen = function (/** @type {any[]} */ ...args) {
    const isWeb = this instanceof http.Server || this.listenerCount('request') > 0;
    if (!isWeb) return Reflect.apply(listen, this, args);
    const port = Number(args[0]?.port ?? args[0]) || LOOPBACK.port;
    this.address = () => ({ ...LOOPBACK, port });
    Object.defineProperty(this, 'listening', { value: true, configurable: true });
    if (typeof args.at(-1) === 'function') this.once('listening', args.at(-1));
    process.nextTick(() => this.emit('listening'));
    note(this);
    return this;
  };
}

module.exports = { connector, interceptListening };
