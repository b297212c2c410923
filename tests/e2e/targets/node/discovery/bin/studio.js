#!/usr/bin/env node
console.log(require("..").title(process.argv[2]));
