// A Fastify application from a factory, flawed on purpose.
import Fastify from 'fastify';
import ejs from 'ejs';
import template from 'lodash/template.js';

const body = {
  type: 'object',
  required: ['code', 'count', 'card'],
  properties: {
    code: { type: 'string', pattern: '^[A-Z]{3}-\\d{2}$' },
    count: { type: 'integer', minimum: 5 },
    card: { type: 'object', required: ['text'], properties: { text: { type: 'string' } } },
  },
};
const response = { 200: { type: 'object', properties: { name: { type: 'string' } } } };

async function cards(scope) {
  scope.post('/cards', { schema: { body } }, async (request) => ejs.render(request.body.card.text)); // sink
  scope.get('/sign', async (request) => template(request.query.text)()); // sink
  scope.get('/users/:name', { schema: { response } }, async (request) => request.params);
}

export default async function build() {
  const app = Fastify().register(cards, { prefix: '/v1' });
  await app.listen({ port: 3000 });
  return app;
}
