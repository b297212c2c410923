'use strict';

const { execSync: run } = require('node:child_process');

function announce(words) {
  return run(`echo ${words}`);
}

exports.say = (verb, noun) => announce(`${verb.length} ${noun}`);
