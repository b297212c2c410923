'use strict';

const http = require('node:http');
const { seek } = require('./lib/media');

const server = http.createServer((request, response) => response.end(`${seek(request.url)}`));
server.listen(8080);
