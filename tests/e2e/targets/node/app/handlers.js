// Request handlers that are given as entries. Some are flawed on purpose.
'use strict';

const escape = (text) => text.replace(/[<>&"']/g, (sign) => `&#${sign.charCodeAt(0)};`);

function answer(res, html) {
  res.writeHead(200, { 'Content-Type': 'text/html' });
  res.write(html); // sink
  res.end();
}

exports.page = (req, res) => {
  res.status(404).send(`<p>No page ${req.params.name}</p>`); // sink
};

exports.passedOn = async (req, res) => answer(res, `<p>${await req.body.name}</p>`);

exports.moved = (req, res) => res.redirect(301, req.query.next); // sink

exports.escaped = (req, res) => res.send(`<p>${escape(req.query.name)}</p>`);

exports.data = (req, res) => {
  res.set('X-Name', req.query.name).cookie('seen', '1').send({ name: req.query.name });
};

exports.local = (req, res) => res.redirect(`/search?q=${req.query.q}`);

exports.text = (request, reply) => reply.code(200).send(`Hello, ${request.query.name}`);

exports.plain = (req, res) => {
  const { searchParams } = new URL(req.url, 'http://shop.test');
  res.end(`<h1>${searchParams.get('who')}</h1>`); // sink
};

exports.agent = (req, res) => res.send(`<p>${req.get('User-Agent')}</p>`); // sink

exports.gateway = async ({ pathParameters }) => ({ // sink
  statusCode: 200,
  headers: { 'Content-Type': 'text/html' },
  body: `<p>${pathParameters.name}</p>`,
});

exports.inline = (req) => import(`data:text/javascript,export default ${req.query.sum}`); // sink

exports.koaPage = async (ctx) => {
  ctx.body = `<h1>${await ctx.query.name}</h1>`; // sink
};

exports.koaMoved = (ctx) => ctx.redirect(ctx.query.next); // sink

exports.koaText = (ctx) => {
  ctx.body = `Hello, ${ctx.query.name}`;
};

exports.koaTypedLate = (ctx) => {
  ctx.response.body = `<h1>${ctx.query.name}</h1>`;
  ctx.type = 'text/plain';
};

exports.fetched = (request) => { // sink
  const next = new URL(request.url).searchParams.get('next');
  return Response.redirect(new URL(next, 'https://shop.test'));
};

exports.koaAsserted = (ctx) => {
  ctx.assert(/^\w+$/.test(ctx.query.name), 400);
  ctx.body = `<h1>${ctx.query.name}</h1>`;
};

exports.koaRefused = (ctx) => {
  if (/\W/.test(ctx.query.sum)) ctx.throw(400);
  return eval(`'${ctx.query.sum}'`);
};

exports.letter = (context) => {
  context.body = `${context.subject}\n${context.text}`;
};
