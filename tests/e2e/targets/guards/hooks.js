const http = require('http');

function send(host, options) {
  http.get({ host, ...options }, (res) => res.resume()).on('error', () => {});
}

const agent = new http.Agent({ lookup: (host, options, done) => done(new Error('not a partner')) });
const dispatcher = { dispatch() { throw new Error('not a partner'); } };

exports.safe_agent = (host) => send(host, { agent });
exports.safe_dispatcher = (url) => fetch(url, { dispatcher }).catch(() => {});
exports.open_agent = (host) => send(host, { agent: new http.Agent() });
exports.open_forgotten = (url) => { fetch(url).catch(() => {}); };
