// Shell strings with partial defences and with sound ones.
const { exec, execFile, execSync, spawn, spawnSync } = require('node:child_process');

const quote = (text) => `'${text.replace(/'/g, `'\\''`)}'`;

module.exports = {
  flawed_stringified: (text) => execSync(`echo ${JSON.stringify(text)}`),
  flawed_first_quote_only: (text) => execSync(`echo '${text.replace("'", "'\\''")}'`),
  flawed_first_of_each_removed: (text) => execSync(`echo ${text.replace(/[;&|$`<>\n]/, '')}`),
  flawed_quoted_if_spaced: (text) => exec(`echo ${/\s/.test(text) ? quote(text) : text}`),
  flawed_shell_option: (text) => spawn('echo', [text], { shell: true }),
  flawed_comma_list: (text) => exec(`echo ${text.split(',').map((v) => `"${v}"`).join(' ')}`),
  flawed_leading_number: (text) => !Number.isNaN(parseInt(text, 10)) && exec(`echo ${text}`),
  flawed_program: (text) => spawnSync(text, ['--version']),
  safe_quoted: (text) => exec(`echo ${quote(text)} | cat`),
  safe_escaped: (text) => exec(`echo ${text.replace(/[^\w\n]/g, '\\$&').replace(/\n/g, "'\n'")}`),
  safe_arguments: (text) => execFile('echo', text.split(' ')),
  safe_environment: (text) => exec('echo "$TEXT"', { env: { TEXT: text } }),
};
