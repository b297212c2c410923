// sql.js. Flawed on purpose.
'use strict';

const opened = require('sql.js')().then(({ Database }) =>
  new Database().run('CREATE TABLE items (id INTEGER, name TEXT)'),
);

exports.unsafe = async (name) => {
  const db = await opened;
  db.run(`UPDATE items SET id = ? WHERE name = '${name}'`, [1]); // sink
};

exports.safe = async (name) => (await opened).exec('SELECT id FROM items WHERE name = ?', [name]);
