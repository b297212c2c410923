// Run as a thread and as a child process.
'use strict';

setTimeout(() => require('node:fs').existsSync(process.argv[2]), 30);
