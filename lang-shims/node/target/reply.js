// The `res` or `reply` that a request handler gets when it is an entry. What it is told becomes a
// `response` record, with the defaults of Express, Fastify or node:http.
'use strict';

const { STATUS_CODES, validateHeaderName, validateHeaderValue } = require('node:http');
const { Writable } = require('node:stream');
const recorder = require('../recorder');
const { callSites } = require('../stack');
const { startOf } = require('../web/response');
const { standIn } = require('./stand-in');

/** @type {Record<string, string>} The short names of the types that a browser renders. */
const TYPES = { html: 'text/html', htm: 'text/html', svg: 'image/svg+xml' };

/** What these send depends on the framework and on the application's settings. */
const UNOBSERVED = ['download', 'format', 'render', 'sendFile', 'view'];
const IGNORED = ['clearCookie', 'cookie', 'flushHeaders', 'setCookie', 'setTimeout', 'vary'];
const ALIASES = {
  code: 'status',
  contentType: 'type',
  get: 'getHeader',
  header: 'set',
  headers: 'set',
  jsonp: 'json',
};

class Reply extends Writable {
  statusCode = 200;
  headersSent = false;
  locals = {};
  /** @type {Map<string, unknown[]>} By name, in lower case. */
  #headers = new Map();
  #body = '';
  /** @type {import('../stack').Frame[] | undefined} The code that first wrote the marker. */
  #place;
  #isFastify;

  /** @param {boolean} isFastify */
  constructor(isFastify) {
    super();
    this.#isFastify = isFastify;
  }

  /** @param {string} text */
  note(text) {
    if (recorder.holdsMarker(text)) this.#place ??= recorder.stackOf(callSites(this.note));
  }

  /** @type {Writable['_write']} */
  _write(chunk, _encoding, done) {
    this.headersSent = true;
    this.note(`${chunk}`);
    this.#body = startOf(`${this.#body}${chunk}`);
    done();
  }

  /** @type {Writable['_final']} */
  _final(done) {
    const lines = [...this.#headers].flatMap(([name, values]) =>
      values.map((value) => `${name}: ${value}\r\n`),
    );
    const response = [this.#body, Number(this.statusCode), lines.join('')];
    if (recorder.isRecording()) recorder.write('http.response', response, this.#place ?? []);
    done();
  }

  /** @type {(name: string, value: any) => this} */
  setHeader(name, value) {
    validateHeaderName(name);
    validateHeaderValue(name, value);
    this.note(`${name} ${value}`);
    this.#headers.set(name.toLowerCase(), [value].flat());
    return this;
  }

  /** @param {string} name */
  getHeader(name) {
    return this.#headers.get(name.toLowerCase())?.join(', ');
  }

  /** @param {string} name */
  hasHeader(name) {
    return this.#headers.has(name.toLowerCase());
  }

  /** @param {string} name */
  removeHeader(name) {
    this.#headers.delete(name.toLowerCase());
  }

  /** @type {(name: string | object, value?: unknown) => this} */
  set(name, value) {
    const pairs = typeof name === 'string' ? { [name]: value } : name;
    for (const pair of Object.entries(pairs)) this.setHeader(...pair);
    return this;
  }

  /** @type {(name: string, value: unknown) => this} */
  append(name, value) {
    return this.setHeader(name, [this.#headers.get(name.toLowerCase()) ?? [], value].flat());
  }

  /** @param {number} status */
  status(status) {
    this.statusCode = status;
    return this;
  }

  /** @type {(status: number, ...rest: unknown[]) => this} */
  writeHead(status, ...rest) {
    return this.status(status).set(rest.find((each) => typeof each === 'object') ?? {});
  }

  /** @param {string} type A media type or a file's extension. */
  type(type) {
    const full = type.includes('/') ? type : TYPES[type.replace(/^.*\./, '')];
    return this.setHeader('content-type', full ?? 'application/octet-stream');
  }

  attachment() {
    return this.setHeader('content-disposition', 'attachment');
  }

  /** @param {string} url Express encodes what a URL may not hold. */
  location(url) {
    const encoded = `${url}`.replace(/[^!#-;=?-_a-z|~]+/g, encodeURIComponent);
    return this.setHeader('location', this.#isFastify ? url : encoded);
  }

  /** @param {...any} args A URL, and perhaps a status before or after it. */
  redirect(...args) {
    this.status(args.find((each) => typeof each === 'number') ?? 302);
    return this.location(args.find((each) => typeof each !== 'number')).end();
  }

  /** @type {(type: string, body: unknown) => this} */
  #answer(type, body) {
    return (this.hasHeader('content-type') ? this : this.type(type)).end(body);
  }

  /** @param {unknown} value */
  json(value) {
    return this.#answer('application/json', JSON.stringify(value));
  }

  /** @param {any} body */
  send(body) {
    const textType = this.#isFastify ? 'text/plain' : 'html';
    if (typeof body === 'string') return this.#answer(textType, body);
    if (body?.pipe) return body.pipe(this);
    return Buffer.isBuffer(body) ? this.#answer('bin', body) : this.json(body);
  }

  /** @param {number} status */
  sendStatus(status) {
    return this.status(status).#answer('text/plain', STATUS_CODES[status]);
  }
}

const methods = /** @type {any} */ (Reply.prototype);
for (const [alias, name] of Object.entries(ALIASES)) methods[alias] = methods[name];
for (const name of IGNORED) {
  methods[name] = function () {
    return this;
  };
}

/**
 * @param {string} name The parameter's.
 * @param {object} others Values for whatever else the handler asks of it.
 * @param {(error: unknown) => void} fail
 * @returns {Reply}
 */
function newReply(name, others, fail) {
  const reply = /** @type {any} */ (new Reply(name === 'reply'));
  Object.assign(reply.locals, /** @type {any} */ (others).locals);
  for (const method of UNOBSERVED) reply[method] = standIn(method, fail);
  for (const [key, value] of Object.entries(others)) if (!(key in reply)) reply[key] = value;
  return reply;
}

module.exports = { Reply, newReply };
