// mysql2 and mysql, against a server that this file starts. Flawed on purpose.
'use strict';

const { execSync } = require('node:child_process');
const mysql = require('mysql');
const mysql2 = require('mysql2');
const promised = require('mysql2/promise');
const settings = require('./mariadb.json');

execSync('sh mariadb.sh', { stdio: 'ignore' });
const pool = promised.createPool(settings);
const connection = mysql2.createConnection(settings);
const oldPool = mysql.createPool(settings);

// Each sink is reached only through an answer from the server.
exports.unsafe = async (name) => {
  const [[{ id }]] = await pool.execute('SELECT id FROM items WHERE name = ?', ['lamp']);
  const sql = `SELECT ${id} FROM items WHERE name = '${name}'`;
  connection.query({ sql }, () => {}); // sink
  oldPool.query(sql, () => {}); // sink
  await Promise.allSettled([
    pool.query(sql), // sink
    pool.execute(sql), // sink
  ]);
};

exports.safe = async (name) => {
  await pool.query('SELECT id FROM items WHERE name = ?', [name]);
  await pool.query(`SELECT id FROM items WHERE name = ${mysql2.escape(name)}`);
};
