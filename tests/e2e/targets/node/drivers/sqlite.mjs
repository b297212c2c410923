// better-sqlite3. Flawed on purpose.
import assert from 'node:assert/strict';
import Database from 'better-sqlite3';

const db = new Database(':memory:');
db.exec("CREATE TABLE items (id INTEGER, name TEXT); INSERT INTO items VALUES (1, 'lamp')");

export function unsafe(name) {
  assert.ok(db instanceof Database);
  const { id } = db.prepare('SELECT id FROM items WHERE name = ?').get('lamp');
  try {
    db.prepare(`SELECT ${id} FROM items WHERE name = '${name}'`).all(); // sink
  } finally {
    db.exec(`SELECT id FROM items WHERE name = '${name}'`); // sink
  }
}

export const safe = (name) => db.prepare('SELECT id FROM items WHERE name = ?').all(name);
