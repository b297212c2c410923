//! Writes the records of probe_vectors.json with the helper.

#[macro_use]
mod nyx_probe;

use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;

fn main() {
    __nyx_probe!("none");
    __nyx_probe!("os.system", String::from("ls x"), b"h\0\xff", -7);
    __nyx_probe!("empty", "", Vec::<u8>::new(), 0usize);
    __nyx_probe!("escapes", "\"\\/\x08\x0c\n\r\t\x01\x1f\x7f<>&'");
    __nyx_probe!("nul", String::from_utf8_lossy(b"a\0b"));
    __nyx_probe!("unicode", "\u{e9}\u{20ac}\u{2028}\u{1f600}");
    __nyx_probe!("not utf-8", OsStr::from_bytes(b"\xc0\x80\xed\xa0\x80\xfe"));
    __nyx_probe!("limits", i64::MAX, i64::MIN, 9007199254740993u64);
    __nyx_probe!("a \"quoted\" callee\n", std::path::Path::new("x"));
}
