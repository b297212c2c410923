// An ES module by its package's type. Flawed on purpose.
import { execSync } from 'node:child_process';

const greeting = await Promise.resolve('hello');

export default function greet(name) {
  return execSync(`echo ${greeting} ${name}`); // sink
}

export const plugin = (name) => import(`../locales/${name}.js`); // sink

function hidden(formula) {
  return eval(formula); // sink
}
