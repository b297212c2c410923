// The `ctx` that a Koa handler gets when it is an entry. Koa answers once the handler is done.
'use strict';

const { Reply } = require('./reply');

const FINISH = Symbol('finish');

/**
 * @param {object} others Values for whatever else the handler asks of it.
 * @returns {object}
 */
function newContext(others) {
  const reply = new Reply(false);
  /** @type {unknown} */
  let body;
  const response = {
    status: 200,
    type: '',
    get body() {
      return body;
    },
    set body(value) {
      if (typeof value === 'string') reply.note(value);
      body = value;
    },
    set: reply.set.bind(reply),
    append: reply.append.bind(reply),
    attachment: reply.attachment.bind(reply),
    /** @param {string} url */
    redirect(url) {
      response.status = 302;
      reply.location(url);
    },
  };
  const context = { ...others, response };
  for (const key of Object.keys(response)) {
    Object.defineProperty(context, key, {
      get: () => Reflect.get(response, key),
      set(value) {
        Reflect.set(response, key, value);
      },
    });
  }
  const finish = () => {
    if (response.type) reply.type(response.type);
    // Koa takes text for HTML only if it starts like a tag.
    const isPlain = typeof body === 'string' && !/^\s*</.test(body);
    if (isPlain && !reply.hasHeader('content-type')) reply.type('text/plain');
    reply.status(response.status).send(body ?? '');
  };
  return Object.assign(context, { [FINISH]: finish });
}

/**
 * @param {any} context From `newContext`.
 * @param {unknown} result What the handler returned.
 * @returns {Promise<unknown>} The same, once the response has been sent.
 */
async function answer(context, result) {
  const value = await result;
  context[FINISH]();
  return value;
}

module.exports = { answer, newContext };
