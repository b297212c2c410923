#[macro_use]
mod nyx_probe;

fn main() {
    let name = std::env::var("NYX_PAYLOAD").unwrap_or_default();
    __nyx_probe!("sql", format!("SELECT 1 WHERE name = '{name}'")); // sink
}
