// A file that cannot load.
'use strict';

const { greet } = require('./no-such-module');

exports.loadError = (name) => greet(name);
