const { execSync } = require('node:child_process');

execSync(`echo hello ${process.argv[2]}`);
