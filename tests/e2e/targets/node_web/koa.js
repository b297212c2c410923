// A Koa application behind an http.Server, flawed on purpose.
const Koa = require('koa');
const { Router } = require('@koa/router');
const { bodyParser } = require('@koa/bodyparser');

const inner = new Router();
inner.get('/back', (ctx) => ctx.redirect(ctx.cookies.get('from') ?? '/')); // sink
inner.post('/hooks', async (ctx) => {
  ctx.body = (await fetch(ctx.request.body.url)).status; // sink
});
const router = new Router({ prefix: '/shop' }).use('/account', inner.routes());

const app = new Koa().use(bodyParser()).use(router.routes());
exports.server = require('node:http').createServer(app.callback());
