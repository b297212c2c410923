// Generated JavaScript with partial defences (flawed_*) and sound ones (safe_*).
const vm = require('vm');

exports.flawed_property = (text) => new Function('row', `return row.${text};`)({});
exports.flawed_parameter = (text) => new Function(text, 'return 1')();
exports.flawed_function_name = (text) => new Function(`return function ${text}(row) {}`)();
exports.flawed_declared_and_used = (text) => eval(`var ${text} = 1; ${text}`);
exports.flawed_function_used = (text) => new Function(`function ${text}(row) {}\nreturn ${text};`)();
exports.flawed_key = (text) => eval(`({ ${text}: 1 })`);
exports.flawed_quoted_key = (text) => eval(`({ "${text}": 1 })`);
exports.flawed_template = (text) => eval('`' + text.replace(/`/g, '\\`') + '`');
exports.flawed_json_in_template = (text) => eval('`' + JSON.stringify(text) + '`');
exports.flawed_quote_escaped = (text) => eval(`String('${text.replace(/'/g, "\\'")}')`);
exports.flawed_first_quote_only = (text) => eval(`String('${text.replace("'", "\\'")}')`);
exports.flawed_revived = (text) => text.startsWith('function') && eval(`(${text})`);
exports.flawed_no_parentheses = (text) => vm.runInNewContext(text.replace(/[()'"\s]/g, ''));
exports.flawed_regex = (text) => eval(`/^(${text})$/.test('a')`);
exports.flawed_block_comment = (text) => eval(`/* ${JSON.stringify(text)} */ 1`);
exports.flawed_source_url = (text) => eval(`1\n//# sourceURL=${text.replace(/[\r\n]/g, '')}`);
exports.flawed_json_by_eval = (text) => eval(`(${text})`);
exports.flawed_looks_like_object = (text) => (/^\s*[[{].*[\]}]\s*$/s.test(text) ? eval(`(${text})`) : 0);
exports.flawed_dotted = (text) => eval('({})' + text.split('.').map((key) => `['${key}']`).join('?.'));

exports.safe_serialised = (text) => eval(`[${text.split('.').map((key) => JSON.stringify(key))}]`);
exports.safe_parsed_first = (text) => eval(`(${JSON.stringify(JSON.parse(text))})`);
exports.safe_validated = (text) => /^[\w$.]+$/.test(text) && new Function('row', `row.${text}()`);
exports.safe_stripped = (text) => eval(`(function ${text.replace(/\W/g, '_')}() {})`);
exports.safe_template = (text) => eval('`' + text.replace(/[`$\\]/g, '\\$&') + '`');
exports.safe_regex = (text) => eval(`${new RegExp(text.replace(/\W/g, '\\$&'))}.test('a')`);
exports.safe_context_value = (text) => vm.runInNewContext('text.length', { text });
