<?php

// Writes the records of probe_vectors.json with the helper.

require getenv('NYX_PHP_HELPER');

__nyx_probe('none');
__nyx_probe('os.system', 'ls x', "h\0\xff", -7);
__nyx_probe('empty', '', __nyx_bytes(''), 0);
__nyx_probe('escapes', "\"\\/\x08\f\n\r\t\x01\x1f\x7f<>&'");
__nyx_probe('nul', "a\0b");
__nyx_probe('unicode', "\u{e9}\u{20ac}\u{2028}\u{1f600}");
__nyx_probe('not utf-8', "\xc0\x80\xed\xa0\x80\xfe");
__nyx_probe('limits', PHP_INT_MAX, PHP_INT_MIN, 9007199254740993);
__nyx_probe("a \"quoted\" callee\n", 'x');
