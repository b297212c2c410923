// The least that a persistent worker does: call the function, and answer with one record.
const fs = require('fs');
const { query } = require('./sample.js');

const buffer = Buffer.alloc(4096);
for (let size; (size = fs.readSync(0, buffer)); ) {
  const args = [{ kind: 'String', value: query(buffer.toString('utf8', 0, size)) }];
  const record = { sink_callee: 'return', args, captured_at_ns: Date.now() * 1e6, payload_id: 'p1' };
  fs.writeSync(1, JSON.stringify(record) + '\n');
}
