// Postgres.js, against a server that this file starts. Flawed on purpose.
import { execSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import postgres from 'postgres';

execSync('sh postgres.sh', { stdio: 'ignore' });
const sql = postgres(JSON.parse(readFileSync('postgres.json', 'utf8')));

export async function unsafe(name) {
  const [{ id }] = await sql`SELECT id FROM items WHERE name = ${'lamp'}`;
  await sql.unsafe(`SELECT ${id} FROM items WHERE name = '${name}'`); // sink
}

export const safe = (name) => sql`SELECT id FROM items WHERE name = ${name} ORDER BY ${sql(name)}`;
