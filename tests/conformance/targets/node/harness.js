const { __nyx_probe } = require('nyx-probe');

__nyx_probe('sql', `SELECT 1 WHERE name = '${process.env.NYX_PAYLOAD}'`); // sink
