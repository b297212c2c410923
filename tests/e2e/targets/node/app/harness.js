// Writes its own probe. Flawed on purpose.
'use strict';

const { __nyx_probe } = require('nyx-probe');

__nyx_probe('sql', `SELECT id FROM items WHERE name = '${process.env.NYX_PAYLOAD}'`); // sink
