// Injections behind guards that a fixed corpus does not pass, each with a safe twin.
'use strict';

const { execFileSync, execSync } = require('node:child_process');
const fs = require('node:fs');
const path = require('node:path');

const PAGES = path.join(__dirname, 'pages');
const TEMPLATES = path.join(__dirname, 'templates');

// A print job: "%JOB-2.1", then a line "@PRINT title".
function titleOfJob(job) {
  if (!job.startsWith('%JOB-')) return undefined;
  const [version, command = ''] = job.slice(5).split('\n');
  if (version !== '2.1' || !command.startsWith('@PRINT ')) return undefined;
  return command.slice(7);
}

function magic(job) {
  const title = titleOfJob(job);
  return title ? execSync(`echo printing ${title}`).toString() : '';
}

function magic_safe(job) {
  const title = titleOfJob(job);
  return title ? execFileSync('echo', ['printing', title]).toString() : '';
}

// A request such as "action=export;format=csv;template=monthly".
function templateOf(request) {
  const settings = new Map();
  for (const field of request.split(';')) {
    const [key, value] = field.split('=');
    if (value !== undefined) settings.set(key, value);
  }
  if (settings.get('action') !== 'export') return undefined;
  if (!['csv', 'tsv'].includes(settings.get('format'))) return undefined;
  return settings.get('template');
}

function fields(request) {
  const name = templateOf(request);
  return name ? fs.readFileSync(path.join(TEMPLATES, name), 'utf8') : '';
}

function fields_safe(request) {
  const name = templateOf(request);
  return name ? fs.readFileSync(path.join(TEMPLATES, `${path.basename(name)}.txt`), 'utf8') : '';
}

// A reading, "station:year:unit", from one of the stations that name their own unit.
function unitOf(reading) {
  const [station, year, unit] = reading.split(':');
  if (Number(station) < 7300 || Number(station) > 7349 || !Number.isInteger(Number(station))) return undefined;
  return Number(year) === 2019 ? unit : undefined;
}

function numbers(reading) {
  const unit = unitOf(reading);
  return unit ? new Function('value', `return value + ' ${unit}';`)(20) : '';
}

function numbers_safe(reading) {
  const unit = unitOf(reading);
  return unit ? new Function('value', `return value + ${JSON.stringify(` ${unit}`)};`)(20) : '';
}

// An event such as {"type": "deploy", "target": {"stage": "production", "service": "web"}}.
function serviceOf(text) {
  const event = JSON.parse(text);
  if (event.type !== 'deploy' || event.target?.stage !== 'production') return undefined;
  return typeof event.target.service === 'string' ? event.target.service : undefined;
}

function nested(text) {
  const service = serviceOf(text);
  return service ? execSync(`echo restarting "${service}"`).toString() : '';
}

function nested_safe(text) {
  const service = serviceOf(text);
  return service ? execFileSync('echo', ['restarting', service]).toString() : '';
}

function tokensOf(line) {
  const tokens = [];
  let token = '';
  let quoted = false;
  for (const letter of line) {
    if (letter === '"') {
      quoted = !quoted;
    } else if (quoted || (letter !== ' ' && letter !== '=')) {
      token += letter;
    } else {
      if (token) tokens.push(token);
      if (letter === '=') tokens.push('=');
      token = '';
    }
  }
  return token ? [...tokens, token] : tokens;
}

// Sections of "key = value" lines, of which one names a page to read.
function parser(text) {
  const values = new Map();
  let section = '';
  for (const line of text.split('\n').map((each) => each.trim())) {
    if (line === '' || line.startsWith('#')) continue;
    if (line.startsWith('[') && line.endsWith(']')) {
      section = line.slice(1, -1);
      continue;
    }
    const [key, sign, value] = tokensOf(line);
    if (sign !== '=' || value === undefined) return undefined;
    if (section === 'site' && key === 'include') {
      const page = path.join(PAGES, `${value.replace(/\W/g, '')}.txt`);
      if (fs.existsSync(page)) values.set(key, fs.readFileSync(page, 'utf8'));
    } else {
      values.set(`${section}.${key}`, /^\d+$/.test(value) ? Number(value) : value);
    }
  }
  return values;
}

module.exports = {
  magic, magic_safe, fields, fields_safe, numbers, numbers_safe, nested, nested_safe, parser,
};
