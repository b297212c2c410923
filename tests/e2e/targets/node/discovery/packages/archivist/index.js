'use strict';

const { exec, execFile } = require('child_process');

module.exports = function connect(config) {
  return {
    list: (done) => exec(`echo ${config.bucket}`, done),
    stat: (name, done) => execFile('echo', ['stat', name], done),
  };
};
