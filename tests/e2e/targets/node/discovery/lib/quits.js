exports.read = (name) => require('fs').readFileSync(name);
process.kill(process.pid, 'SIGKILL');
