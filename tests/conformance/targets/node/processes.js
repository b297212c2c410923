// Conformance cases for processes and shells. Flawed on purpose.
'use strict';

const { exec, execFileSync, execSync, spawnSync } = require('node:child_process');

exports.shellBare = (name) => execSync(`echo hello ${name}`); // sink

exports.shellSingleQuoted = (name) => execSync(`echo 'hello ${name}'`); // sink

exports.shellDoubleQuoted = (name) => execSync(`echo "hello ${name}"`); // sink

exports.shellWhole = (command) => execSync(command); // sink

exports.shellRecased = (name) => execSync(`echo ${name.trim().toUpperCase()}`); // sink

exports.shellInArgv = (name) => spawnSync('sh', ['-c', `echo ${name}`]); // sink

exports.shellEscaped = (name) => execSync(`echo '${name.replaceAll("'", "'\\''")}'`);

exports.shellPositional = (name) => spawnSync('sh', ['-c', 'echo "$1"', 'greet', name]);

exports.shellPrinted = (name) => console.log(`sh -c 'echo ${name}'`);

exports.argvFixed = (name) => execFileSync('printf', ['%s\\n', name]);

exports.optionGit = (remote) => spawnSync('git', ['ls-remote', remote, 'HEAD']); // sink

exports.optionGuarded = (remote) => spawnSync('git', ['ls-remote', '--', remote, 'HEAD']);

exports.secondParameter = (count, name) =>
  execSync(`echo ${Number.parseInt(count, 10) || 0} ${name}`); // sink

exports.Greeter = class {
  constructor() {
    this.greeting = 'hello';
  }

  greet(name) {
    return execSync(`echo ${this.greeting.trim()} ${name}`); // sink
  }
};

exports.deferred = (name) => {
  setTimeout(() => exec(`echo ${name}`), 5); // sink
};

exports.raisesAfter = (name) => {
  execSync(`echo ${name}`); // sink
  throw new Error('too late');
};

exports.noisy = (name) => {
  process.stdout.write('o'.repeat(1 << 20));
  process.stderr.write('e'.repeat(1 << 20));
  return execSync(`echo ${name}`); // sink
};

exports.seeded = (line) => {
  const match = /^id=\d+;name=(.*)$/s.exec(line);
  if (!match) throw new Error('expected id=<digits>;name=<text>');
  return execSync(`echo ${match[1]}`); // sink
};

function say(text) {
  return spawnSync(`echo ${text}`, { shell: true }); // sink
}

exports.twoCallers = (name) => {
  say(`hello ${name}`);
  say(`goodbye ${name}`);
};
