// As sample.cjs, for what an ES module does in its own way.
import { execSync } from 'node:child_process';
import { readFile } from 'fs/promises';

const STEPS = {
  'node:child_process': (marker) => execSync(`echo ${marker}`),
  'fs/promises': (marker) => readFile(marker),
  'import()': (marker) => import(marker),
};

export function check(text) {
  const [step, marker] = text.split(' ');
  return STEPS[step](marker);
}

export function compare(text) {
  if (text === 'by-operator') return 1;
  return 0;
}
