// Writes by key with partial defences (flawed_*) and sound ones (safe_*).
const RESERVED = ['__proto__', 'constructor', 'prototype'];

function set(keys, value, refused = () => false, fresh = () => ({})) {
  let node = fresh();
  if (keys.some(refused)) return;
  for (const key of keys.slice(0, -1)) node = node[key] ??= fresh();
  node[keys.at(-1)] = value;
}

function merge(target, source, refused = () => false, depth = 0) {
  for (const [key, value] of Object.entries(source)) {
    if (refused(key, depth)) continue;
    if (value && typeof value === 'object') merge((target[key] ??= {}), value, refused, depth + 1);
    else target[key] = value;
  }
}

const pairs = (text) => [...new URLSearchParams(text)];
const brackets = (key) => key.split(/[[\]]+/).filter(Boolean);
const reserved = (key) => RESERVED.includes(key);

exports.flawed_dotted = (text) => set(text.split('.'), 1, (key) => key === '__proto__');
exports.flawed_first_key = (text) => set(text.split('.'), 1, (key, at) => !at && reserved(key));
exports.flawed_pointer = (text) => set(text.split('/').slice(1), 1);
exports.flawed_key_list = (text) => set(JSON.parse(text), 1, reserved);
exports.flawed_query = (text) => pairs(text).forEach(([key, value]) => set(brackets(key), value));
exports.flawed_top_level = (text) => merge({}, JSON.parse(text), (key, at) => !at && reserved(key));
exports.flawed_text_checked = (text) => /__proto__|constructor/.test(text) || merge({}, JSON.parse(text));
exports.flawed_trimmed_late = (text) => text.split('.').some(reserved) || set(text.split('.').map((key) => key.trim()), 1);
exports.flawed_two_keys = (text) => set([text, 'count'], 1);
exports.flawed_ini = (text) => {
  let section = 'main';
  for (const line of text.split('\n')) {
    if (line.startsWith('[')) section = line.slice(1, -1);
    else if (line.includes('=')) set([section, line.split('=')[0]], line.split('=')[1]);
  }
};

exports.safe_reserved = (text) => set(text.split('.'), 1, reserved);
exports.safe_no_prototype = (text) => set(text.split('.'), 1, undefined, () => Object.create(null));
exports.safe_one_key = (text) => set([text], { admin: true });
exports.safe_merge = (text) => merge({}, JSON.parse(text), reserved);
exports.safe_shallow = (text) => Object.assign({}, JSON.parse(text));
