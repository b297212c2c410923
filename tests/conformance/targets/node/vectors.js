// Writes the records of probe_vectors.json with the helper.
const { __nyx_probe } = require('nyx-probe');

__nyx_probe('none');
__nyx_probe('os.system', 'ls x', Buffer.from([104, 0, 255]), -7);
__nyx_probe('empty', '', new Uint8Array(), 0);
__nyx_probe('escapes', '"\\/\b\f\n\r\t\x01\x1f\x7f<>&\'');
__nyx_probe('nul', 'a\0b');
__nyx_probe('unicode', '\u00e9\u20ac\u2028\u{1f600}');
__nyx_probe('not utf-8', Buffer.from('c080eda080fe', 'hex'));
__nyx_probe('limits', 2n ** 63n - 1n, -(2n ** 63n), 9007199254740993n);
__nyx_probe('a "quoted" callee\n', 'x');
