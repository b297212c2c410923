const { execSync } = require('node:child_process');

exports.query = (name) => `SELECT id FROM users WHERE name = '${name.replaceAll("'", "''")}'`;

exports.flawed = (name) => execSync(`echo hello ${name}`);

exports.safe = (name) => execSync(`echo hello '${name.replaceAll("'", "'\\''")}'`);
