//! Hand-placed probes for nyx-dyn. Copy this file into your harness's crate:
//!
//! ```ignore
//! #[macro_use]
//! mod nyx_probe;
//!
//! __nyx_probe!("sql", statement, id);
//! ```
//!
//! Without `NYX_PROBE_PATH` a probe does nothing.

use std::borrow::Cow;
use std::ffi::{OsStr, OsString};
use std::io::Write;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::time::UNIX_EPOCH;

/// What a probe can record: text, a path, bytes or an integer.
pub trait Arg {
    /// The argument in the wire format.
    fn nyx_encode(&self) -> String;
}

fn quote(text: &str) -> String {
    let mut out = String::from('"');
    for character in text.chars() {
        match "\"\\\x08\x0c\n\r\t".find(character) {
            Some(at) => out.extend(["\\", &"\"\\bfnrt"[at..=at]]),
            None if character < ' ' => out += &format!("\\u{:04x}", character as u32),
            None => out.push(character),
        }
    }
    out + "\""
}

fn bytes(data: &[u8]) -> String {
    let numbers: Vec<String> = data.iter().map(u8::to_string).collect();
    format!(r#"{{"kind":"Bytes","value":[{}]}}"#, numbers.join(","))
}

fn text(given: &OsStr) -> String {
    match given.to_str() {
        Some(valid) => format!(r#"{{"kind":"String","value":{}}}"#, quote(valid)),
        None => bytes(given.as_bytes()),
    }
}

fn integer(digits: &str) -> String {
    match digits.parse::<i64>() {
        Ok(number) => format!(r#"{{"kind":"Int","value":{number}}}"#),
        Err(_) => text(digits.as_ref()),
    }
}

macro_rules! encode_as {
    ($value:ident => $encoded:expr; $($kind:ty),+) => {
        $(impl Arg for $kind {
            fn nyx_encode(&self) -> String {
                let $value = self;
                $encoded
            }
        })+
    };
}

encode_as!(value => text(OsStr::new(value)); str, String, OsStr, OsString, Path, PathBuf);
encode_as!(value => text(OsStr::new(&**value)); Cow<'_, str>);
encode_as!(value => bytes(value); [u8], Vec<u8>);
encode_as!(value => integer(&value.to_string()); i8, i16, i32, i64, isize, u8, u16, u32, u64, usize);

/// The work of `__nyx_probe!`, which is the way to call it.
pub fn record(file: &str, line: u32, callee: &str, args: &[String]) {
    let path = std::env::var_os("NYX_PROBE_PATH").unwrap_or_default();
    if path.is_empty() {
        return;
    }
    let text = format!(
        r#"{{"sink_callee":{},"args":[{}],"captured_at_ns":{},"payload_id":{},"stack":[[{},{line},""]]}}"#,
        quote(callee),
        args.join(","),
        UNIX_EPOCH.elapsed().unwrap_or_default().as_nanos(),
        quote(&std::env::var("NYX_PAYLOAD_ID").unwrap_or_default()),
        quote(file),
    ) + "\n";
    // A probe must not disturb the harness, so a failure is dropped.
    let channel = std::fs::File::options()
        .append(true)
        .create(true)
        .open(path);
    let _ = channel.and_then(|mut channel| channel.write_all(text.as_bytes()));
}

/// Records that the sink `callee` is about to be called with the other arguments, which it borrows.
#[macro_export]
macro_rules! __nyx_probe {
    ($callee:expr $(, $arg:expr)* $(,)?) => {{
        #[allow(unused_imports)]
        use $crate::nyx_probe::Arg as _;
        $crate::nyx_probe::record(file!(), line!(), $callee, &[$($arg.nyx_encode()),*])
    }};
}
