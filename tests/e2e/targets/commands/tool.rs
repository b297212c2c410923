//! tool ACTION TEXT
use std::{env, fs, path::Path, process::Command};

fn main() {
    let args: Vec<String> = env::args_os().map(|arg| arg.to_string_lossy().into()).collect();
    let text = &args[2];
    match args[1].as_str() {
        "shell" => drop(Command::new("sh").arg("-c").arg(format!("echo {text}")).status()),
        "argv" => drop(Command::new("printf").arg("%s").arg(text).status()),
        _ => drop(fs::read(Path::new("notes").join(text))),
    }
}
