// A job that a timer, started at load, picks up. Flawed on purpose.
'use strict';

const { execSync } = require('node:child_process');

const jobs = [];

setInterval(() => {
  for (const name of jobs.splice(0)) execSync(`echo ${name}`); // sink
}, 10);

module.exports = function enqueue(name) {
  jobs.push(name);
};
