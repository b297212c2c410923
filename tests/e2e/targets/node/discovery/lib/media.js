'use strict';

const shell = require('./shell');

const DEFAULTS = { codec: 'h264' };

function withDefaults(given) {
  return Object.assign({}, DEFAULTS, given);
}

function encode(options) {
  return shell.say('encoding', options.codec);
}

exports.convert = (given) => encode(withDefaults(given));

exports.Player = class Player {
  constructor(device) {
    this.device = device;
  }

  play() {
    return shell.say('playing', this.device);
  }
};

exports.seek = (position) => /^at \d+:/.test(position) && shell.say('seeking', position);

exports.title = (text) => text.trim();
