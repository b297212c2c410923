'use strict';

module.exports = {
  ...require('./lib/media'),
  settings: require('./lib/settings'),
  add: (a, b) => a + b,
};
