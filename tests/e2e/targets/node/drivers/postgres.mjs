// pg, against a server that this file starts. Flawed on purpose.
import { execSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import pg from 'pg';

execSync('sh postgres.sh', { stdio: 'ignore' });
const settings = JSON.parse(readFileSync('postgres.json', 'utf8'));
const pool = new pg.Pool(settings);
const client = new pg.Client(settings);
await client.connect();

// Each sink is reached only through an answer from the server.
export function unsafe(name) {
  pool.query('SELECT id FROM items WHERE name = $1', ['lamp'], (error, { rows: [{ id }] }) => {
    pool.query(`SELECT ${id} FROM items WHERE name = '${name}'`, () => {}); // sink
    client.query({ text: `SELECT ${id} FROM items WHERE name = '${name}'` }, () => {}); // sink
  });
}

export const safe = (name) => pool.query('SELECT id FROM items WHERE name = $1', [name]);
