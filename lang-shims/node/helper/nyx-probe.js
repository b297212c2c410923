// Hand-placed probes: `require('nyx-probe')` exports, and defines as a global,
// `__nyx_probe(callee, ...args)`. This file stands alone, so it can be copied into a project.
// Without NYX_PROBE_PATH a probe does nothing.
'use strict';

const { openSync, writeSync } = require('node:fs');

const quote = JSON.stringify;
const destination = process.env.NYX_PROBE_PATH;

/** @type {number | undefined} */
let descriptor;

/**
 * Most text needs no escape, and this test costs less than JSON.stringify does.
 * @param {string} text
 */
const quoteText = (text) => (/^[ !#-[\]-~]*$/.test(text) ? `"${text}"` : quote(text));

/**
 * Any value as text, without throwing.
 * @param {unknown} value
 * @returns {string}
 */
function toText(value) {
  try {
    const structured = typeof value === 'object' && !(value instanceof String);
    return structured ? (quote(value) ?? String(value)) : String(value);
  } catch {
    return Object.prototype.toString.call(value);
  }
}

/**
 * One argument in the wire format. It is built as text because JSON.stringify refuses a BigInt.
 * @param {unknown} value
 * @returns {string}
 */
function encodeArgument(value) {
  if (
    typeof value === 'bigint' ? BigInt.asIntN(64, value) === value : Number.isSafeInteger(value)
  ) {
    return `{"kind":"Int","value":${value}}`;
  }
  if (ArrayBuffer.isView(value)) {
    const bytes = new Uint8Array(value.buffer, value.byteOffset, value.byteLength);
    return `{"kind":"Bytes","value":[${bytes.join(',')}]}`;
  }
  return `{"kind":"String","value":${quoteText(toText(value))}}`;
}

/**
 * Append one record in one write.
 * @param {string} callee
 * @param {unknown[]} args
 * @param {string} id The payload's id.
 * @param {string} [fields] Further members as JSON text, each after a comma.
 * @returns {boolean} Whether all of it was written.
 */
function writeRecord(callee, args, id, fields = '') {
  if (!destination) return false;
  try {
    let encoded = '';
    for (let i = 0; i < args.length; i++) encoded += (i ? ',' : '') + encodeArgument(args[i]);
    const line =
      `{"sink_callee":${quoteText(String(callee))},"args":[${encoded}],` +
      `"captured_at_ns":${Date.now()}000000,"payload_id":${quoteText(id)}${fields}}\n`;
    descriptor ??= openSync(destination, 'a');
    return writeSync(descriptor, line) === Buffer.byteLength(line);
  } catch {
    return false;
  }
}

/**
 * Record that `callee` is about to receive `args`.
 * @param {string} callee
 * @param {...unknown} args
 */
function probe(callee, ...args) {
  if (!destination) return;
  const caller = /(\/[^()\n]*):(\d+):\d+\)?$/.exec(new Error().stack?.split('\n')[2] ?? '');
  const file = caller?.[1].replace(/^\/+/, '/');
  const stack = caller ? `,"stack":[[${quote(file)},${caller[2]},""]]` : '';
  writeRecord(callee, args, process.env.NYX_PAYLOAD_ID ?? '', stack);
}

// In a worker the global is already there, and knows the current input.
const shared = /** @type {{__nyx_probe?: typeof probe}} */ (globalThis);
if (!shared.__nyx_probe) {
  Object.defineProperty(shared, '__nyx_probe', {
    value: probe,
    writable: true,
    configurable: true,
  });
}

const __nyx_probe = shared.__nyx_probe ?? probe;

module.exports = { __nyx_probe, encodeArgument, toText, writeRecord };
