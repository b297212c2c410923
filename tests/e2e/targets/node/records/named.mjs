// Every way to import a sink.
import fs, { existsSync } from 'node:fs';
import * as namespace from 'fs';
import { stat } from 'fs/promises';
import { createRequire } from 'node:module';

await Promise.resolve();

export async function imports(word) {
  existsSync(word);
  fs.existsSync(word);
  namespace.existsSync(word);
  createRequire(import.meta.url)('fs').existsSync(word);
  await stat('.');
}
