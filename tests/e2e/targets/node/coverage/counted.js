'use strict'

const assert = require('node:assert/strict')
const childProcess = require('node:child_process')
const fs = require('node:fs')
const { promisify } = require('node:util')

const LEVELS = new Set(['low', 'high'])

exports.branches = function (text) {
  if (text.startsWith('a')) return text.length > 3 ? 'long' : 'short'
  for (const letter of text) if (letter === 'z') return 'z'
  return 'none'
}

exports.compares = function (text) {
  const data = JSON.parse(text)
  const { name } = data
  if (name === 'root' || 'admin' == name || name.length > 40) return
  if (name.endsWith('.log') || name.includes('..') || LEVELS.has(name)) return
  if (/^v\d+$/.test(name) || data.owner?.id) return
  switch (name.split(':')[0]) {
    case 'start':
    case 'stop':
  }
  const trap = new Proxy({}, { get: () => 1, getPrototypeOf: assert.fail, ownKeys: assert.fail })
  return trap[name] + trap.other
}

exports.lazily = async function (text) {
  return (await import('./late.mjs')).shout(text)
}

exports.processes = async function (text) {
  const touch = `touch ${process.cwd()}/`
  childProcess.execSync(`${touch}first`)
  assert.equal(childProcess.execSync(`${touch}second`, { encoding: 'utf8' }), '')
  assert.equal(childProcess.spawnSync('touch', ['third']).status, 0)
  assert.deepEqual(await promisify(childProcess.exec)(`${touch}fourth`), { stdout: '', stderr: '' })
  const child = childProcess.spawn('touch', ['fifth'])
  child.stdin.end('unread')
  assert.equal(await new Promise((resolve) => child.on('close', resolve)), 0)
}

// Each line is a place where inserted text could change what the code means.
exports.awkward = function (text) {
  const box = { inner: { Kind: class { size = 2 }, list: ['a'] }, none: undefined }
  const sum = 6
  box.inner.list.includes('a')
  assert.equal(new box.inner.Kind().size, 2)
  assert.equal(box.none?.a.b.startsWith('x'), undefined)
  assert.equal(sum /box.inner.Kind.name.length, 1.5)
  assert.equal((0, 'a') === 'a', true)
  assert.equal((function () { 'use strict'; return this })(), undefined)
  assert.equal((() => ({ a: 1 }))().a, 1)
  assert.equal(String((x) => x ? x.y : 2), '(x) => x ? x.y : 2')
  assert.equal(new TextEncoder().encode('ab').indexOf(98), 1)
  let seen = ''
  outer: for (let i = 0; i < 3; i++) for (;;) if (i) if (i > 1) break outer; else continue outer; else { seen += i; break }
  do seen += 'd'; while (seen.length < 2)
  switch (seen) { case '0d': let seen = 'inner'; assert.equal(seen, 'inner'); break; default: assert.fail() }
  assert.equal(seen, "0d");
  new Function(`return ${JSON.stringify(text)}`);
  fs.existsSync(text)
}

let release
let waiting = new Promise((resolve) => { release = resolve })
waiting.then((text) => text).then((text) => fs.existsSync(text))

exports.handsOver = function (text) {
  release(text)
}

exports.libraries = function (text) {
  const need = require('node:module').createRequire(`${text}/`)
  const page = [
    need('ejs').render('<% for (const x of xs) { %><%= x %>,<% } %>', { xs: ['<', 2] }),
    need('underscore').chain([3, 1, 2]).sortBy().map(String).value().join(),
    need('underscore').template('<%- a %>')({ a: '&' }),
  ]
  assert.deepEqual(page, ['&lt;,2,', '1,2,3', '&amp;'])
}
