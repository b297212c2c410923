// A loaded web application: lists its routes and serves the runner's requests.
'use strict';

const { realpathSync } = require('node:fs');
const { shield, unshield } = require('../builtins');
const { homeOf } = require('../stack');
const { connector } = require('./connection');
const { findApplication, importApplication, noteUpgrades } = require('./discover');
const { enteredAny, forgetDoors, withDoor } = require('./entrance');
const { thrown } = require('./framework');
const { resolveMounts } = require('./mounts');
const reads = require('./reads');
const { RouteTable } = require('./routes');

/** @typedef {import('./routes').Entry} Entry */
/** @typedef {ReturnType<ReturnType<typeof connector>>} Connection */
/**
 * @typedef {object} Outcome
 * @property {import('./response').ResponseArguments} [response]
 * @property {import('../stack').Frame[]} stack
 * @property {unknown} [error]
 * @property {boolean} [entered]
 * @property {[string, string][]} [reads]
 */

/** @type {Record<string, [type: string, body: string]>} A body with no fields, by place. */
const EMPTY_BODIES = {
  json: ['application/json', '{}'],
  form: ['application/x-www-form-urlencoded', '&'],
  body: ['text/plain', '1'],
};

/**
 * Start watching what the application reads.
 * @param {Buffer} request
 * @param {Entry | undefined} entry
 * @returns {Buffer} The request to serve. Without a body, parsers leave `req.body` undefined and
 * the handler fails before it names a field, so it is given an empty one.
 */
function beginLesson(request, entry) {
  const end = request.indexOf('\r\n\r\n');
  const head = request.toString('latin1', 0, end);
  const bodies = entry?.bodies ?? ['json', 'form'];
  if (end + 4 < request.length || /^(GET|HEAD|OPTIONS) /.test(head)) {
    const type = /^content-type:.*?(json|form)/im.exec(head)?.[1];
    reads.begin({ bodies: type ? [type] : [], body: request.toString('utf8', end + 4) });
    return request;
  }
  const [type, body] =
    EMPTY_BODIES[Object.keys(EMPTY_BODIES).find((place) => bodies.includes(place)) ?? 'json'];
  reads.begin({ bodies, body });
  const kept = head.replace(/\r\ncontent-(length|type):[^\r]*/gi, '');
  return Buffer.from(
    `${kept}\r\nContent-Type: ${type}\r\nContent-Length: ${body.length}\r\n\r\n${body}`,
    'latin1',
  );
}

class Site {
  /** @type {RouteTable | undefined} */
  #table;

  /** @type {{connection: Connection, entries: Entry[]} | undefined} */
  #exchange;

  #application;
  #send;

  /**
   * @param {string} file
   * @param {import('./discover').Application} application
   */
  constructor(file, application) {
    this.file = file;
    this.home = homeOf(file);
    this.#application = application;
    this.#send = connector((request, response) => {
      reads.watchMessage(request);
      // Express and its kin keep these on Node's own request.
      reads.watch(request, ['query', 'body', 'cookies', 'files']);
      application.handler(request, response);
    });
  }

  /** @returns {object[]} The routes. Needs the inspector to be on. */
  describe() {
    const listed = this.#application.routes();
    if (listed.length === 0) {
      const handler = (this.#application.handler = withDoor(this.#application.handler));
      listed.push({ methods: [], patterns: ['/'], handlers: [handler], mounted: 'handler' });
    }
    noteUpgrades();
    this.#table = new RouteTable(resolveMounts(listed), this.file);
    return [...this.#table.entries.values()].map(({ listing }) => listing);
  }

  /**
   * @param {Buffer} request
   * @param {boolean} learn
   * @returns {Promise<void>} Settles when it has been answered.
   */
  serve(request, learn) {
    this.#exchange?.connection.destroy();
    thrown.error = undefined;
    forgetDoors();
    shield();
    const entries = this.#table?.find(request.toString('latin1', 0, request.indexOf('\r\n'))) ?? [];
    const served = learn ? beginLesson(request, entries[0]) : request;
    unshield();
    return new Promise((answered) => {
      const connection = this.#send(served, answered);
      this.#exchange = { connection, entries };
    });
  }

  /** @returns {Outcome} Of the latest request, whose connection is then closed. */
  finish() {
    const { connection, entries = [] } = this.#exchange ?? {};
    const entry = entries.find(({ wasEntered }) => wasEntered() !== false) ?? entries[0];
    const response = connection?.response();
    connection?.destroy();
    if (response) entry?.answered?.(response[1]);
    return {
      response,
      entered: entry ? entry.wasEntered() : enteredAny(),
      stack: [[entry?.listing.file ?? this.file, entry?.listing.line ?? 1, '']],
      // An error with a lower status is how the application refuses a request.
      error: response && response[1] < 500 ? undefined : thrown.error,
      reads: reads.end(),
    };
  }
}

/**
 * @param {{file: string, function?: string}} message
 * @returns {Promise<() => Promise<Site>>} Once the file has run. What it gives finds the
 * application, and is for when the set-up that the file started is done.
 */
async function loadSite({ file: given, function: name }) {
  const file = realpathSync(require.resolve(given));
  const imported = await importApplication(file, name || 'app');
  return async () => new Site(file, await findApplication(file, name || 'app', imported));
}

module.exports = { Site, loadSite };
