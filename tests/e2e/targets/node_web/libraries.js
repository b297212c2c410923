// Functions that use template engines and clients. Flawed on purpose, unless named safe.
exports.pug = (name) => require('pug').render(`p Hello ${name}`); // sink
exports.handlebars = (name) => require('handlebars').compile(`Hello ${name}`)({}); // sink
exports.nunjucks = (name) => require('nunjucks').renderString(`Hello ${name}`); // sink
exports.lodash = (name) => require('lodash').template(`Hello ${name}`)(); // sink
exports.underscore = (name) => require('underscore').template(`Hello ${name}`)(); // sink
exports.safeDelimiters = (name) => require('ejs').render(name.replaceAll('?', ''), {}, { delimiter: '?' });

const ignore = () => {};
exports.https = (url) => void require('node:https').get(url).on('error', ignore); // sink
exports.connect = (host) => void require('node:net').connect(25, host).on('error', ignore); // sink
exports.safePath = (path) => void require('node:http').get({ host: 'api.test', path }).on('error', ignore);
