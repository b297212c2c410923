// The worker's messages. Reads block, so nothing of the target runs between inputs.
'use strict';

const { readSync, writeSync } = require('node:fs');

const [FROM_RUNNER, TO_RUNNER] = [3, 4];
const PREFIX = 8;
const { parse, stringify } = JSON;

let buffer = Buffer.allocUnsafe(1 << 16);
let filled = 0;

/**
 * @param {number} size
 * @returns {boolean} False if the pipe ended before the buffer held that many bytes.
 */
function fill(size) {
  if (size > buffer.length) buffer = Buffer.concat([buffer], size);
  while (filled < size) {
    const count = readSync(FROM_RUNNER, buffer, filled, buffer.length - filled, null);
    if (count === 0) return false;
    filled += count;
  }
  return true;
}

/** @returns {{header: any, body: Buffer} | undefined} Nothing once the runner has gone. */
function receive() {
  if (!fill(PREFIX)) return undefined;
  const bodyStart = PREFIX + buffer.readUInt32LE(0);
  const end = bodyStart + buffer.readUInt32LE(4);
  if (!fill(end)) return undefined;
  const header = parse(buffer.toString('utf8', PREFIX, bodyStart));
  const body = Buffer.from(buffer.subarray(bodyStart, end));
  buffer.copyWithin(0, end, filled);
  filled -= end;
  return { header, body };
}

/** @param {object} header */
function send(header) {
  const message = Buffer.from('\0'.repeat(PREFIX) + stringify(header));
  message.writeUInt32LE(message.length - PREFIX, 0);
  for (let sent = 0; sent < message.length;) sent += writeSync(TO_RUNNER, message, sent);
}

module.exports = { receive, send };
