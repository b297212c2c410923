// Runs in a thread or a process that sample.cjs starts.
'use strict';

require('fs').existsSync(process.argv[2]);
