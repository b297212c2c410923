// Turns a response into the arguments of its record: body, status and header lines.
'use strict';

const { addGap } = require('../gaps');
const { holdsMarker } = require('../recorder');

const MAX_BODY = 256 * 1024;

/**
 * @param {string} body
 * @returns {string} The part that is judged.
 */
function startOf(body) {
  if (body.length > MAX_BODY && holdsMarker(body.slice(MAX_BODY))) {
    const reason = 'the input showed in a response after its first 256 KiB, which alone are judged';
    const remedy = 'Test with less data, so that pages are shorter.';
    addGap({ kind: 'limit', subject: 'response size', reason, remedy });
  }
  return body.slice(0, MAX_BODY);
}

/** @typedef {[body: string, status: number, headers: string]} ResponseArguments */

/**
 * @param {Buffer} body
 * @returns {Buffer} The chunks that have arrived, joined.
 */
function unchunk(body) {
  const chunks = [];
  for (let at = 0, end; (end = body.indexOf('\r\n', at)) >= 0;) {
    const size = parseInt(body.toString('latin1', at, end), 16);
    if (!(size > 0)) break;
    chunks.push(body.subarray(end + 2, end + 2 + size));
    at = end + size + 4;
  }
  return Buffer.concat(chunks);
}

/**
 * @param {Buffer} body
 * @param {string} headers
 */
function decompress(body, headers) {
  const encoding = /^content-encoding: *(gzip|deflate|br)\r/im.exec(headers)?.[1];
  if (!encoding) return body;
  const zlib = require('node:zlib');
  try {
    return encoding === 'br' ? zlib.brotliDecompressSync(body) : zlib.unzipSync(body);
  } catch {
    return body;
  }
}

/**
 * @param {Buffer} bytes What a server wrote to its connection.
 * @returns {ResponseArguments | undefined} Nothing unless a final head was sent.
 */
function fromWire(bytes) {
  const end = bytes.indexOf('\r\n\r\n');
  if (end < 0) return undefined;
  const head = bytes.toString('latin1', 0, end + 2);
  const status = Number(head.slice(9, 12)) || 0;
  const rest = bytes.subarray(end + 4);
  if (status >= 100 && status < 200) return fromWire(rest);
  const headers = head.slice(head.indexOf('\r\n') + 2);
  const body = /^transfer-encoding:.*chunked/im.test(headers) ? unchunk(rest) : rest;
  return [startOf(decompress(body, headers).toString()), status, headers];
}

/**
 * @param {any} value
 * @returns {value is Response} Without loading Node's fetch to find out.
 */
const isFetchResponse = (value) => Object.prototype.toString.call(value) === '[object Response]';

/**
 * @param {Response} response
 * @returns {Promise<ResponseArguments>}
 */
async function fromFetch(response) {
  const headers = [...response.headers].map(([name, value]) => `${name}: ${value}\r\n`).join('');
  // One that has a URL came from another server, and is not this function's answer.
  const body = response.url || response.bodyUsed ? '' : await response.text();
  return [startOf(body), response.status, headers];
}

/**
 * @param {any} value
 * @returns {boolean} Whether it is the answer of a function behind an API gateway.
 */
const isGatewayResult = (value) =>
  value?.constructor === Object && typeof value.statusCode === 'number';

/**
 * @param {{statusCode: number, headers?: object, body?: unknown}} result
 * @returns {ResponseArguments} A gateway's default type is JSON, and it lets no header be split.
 */
function fromGateway({ statusCode, headers, body }) {
  const lines = Object.entries(headers ?? {}).map((pair) => pair.join(': '));
  if (!lines.some((line) => /^content-type:/i.test(line))) {
    lines.push('Content-Type: application/json');
  }
  const head = lines.filter((line) => !/[\r\n]/.test(line)).map((line) => `${line}\r\n`);
  return [typeof body === 'string' ? startOf(body) : '', statusCode, head.join('')];
}

module.exports = { fromFetch, fromGateway, fromWire, isFetchResponse, isGatewayResult, startOf };
