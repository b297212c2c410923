<?php

// Ways to reach a sink and to be called. Most are flawed on purpose.

namespace Shapes;

use function shell_exec as run;

$store = new \SQLite3(':memory:');

enum Format
{
    case Text;
    case Raw;
}

final class PingRequest
{
    public function __construct(public readonly string $host)
    {
    }
}

final class Job
{
    public function __construct(private string $name)
    {
    }

    public function start(): void
    {
        system("echo $this->name"); // sink
    }
}

final class Scratch
{
    private string $name = '';

    public function keep(string $name): void
    {
        $this->name = $name;
    }

    public function __destruct()
    {
        @unlink(__DIR__ . "/pages/$this->name"); // sink
    }
}

final class Tool
{
    public function __construct(private array $config)
    {
    }

    public function run(string $text): void
    {
        isset($this->config['program']) && system("{$this->config['program']} $text"); // sink
    }
}

final class Database extends \PDO
{
}

function variable($text) { $call = 'system'; $call("echo $text"); } // sink
function indirect($text) { call_user_func('exec', "echo $text"); } // sink
function mapped($text) { array_map('shell_exec', ["echo $text"]); } // sink
function first_class($text) { $call = passthru(...); $call("echo $text"); } // sink
function aliased($text) { run("echo $text"); } // sink
function named($text) { exec(result_code: $status, command: "echo $text"); } // sink
function replaced($text) { pcntl_exec('/bin/sh', ['-c', "echo $text"]); } // sink
function piped($text) { $shell = popen('sh', 'w'); fwrite($shell, "echo $text\n"); pclose($shell); } // sink
function piped_data($text) { $cat = popen('cat', 'w'); fwrite($cat, "echo $text\n"); pclose($cat); }
function forked($text) { if (pcntl_fork() === 0) { usleep(5000); system("echo $text"); exit(0); } } // sink
function child($text) { system('php ' . __DIR__ . '/lib/child.php ' . escapeshellarg($text)); }
function generated($text) { yield 1; yield system("echo $text"); } // sink
function dies($text) { system("echo $text"); die('done'); } // sink
function guarded($text) { str_contains($text, '.') or die('no dot'); system("echo $text"); } // sink
function fatal($text) { system("echo $text"); trigger_error('stop', E_USER_ERROR); } // sink
function redeclares($text) { require __DIR__ . '/lib/declares.php'; system(\shout($text)); } // sink
function nested($text) { function inner($line) { system($line); } inner("echo $text"); } // sink
function once($text) { require_once __DIR__ . '/lib/settings.php'; isset($program) && system("$program $text"); } // sink
function defines($text) { defined('NAME') or define('NAME', $text); system('echo ' . NAME); } // sink
function options(array $options) { ctype_digit($options['count']) && system("echo {$options['host']}"); } // sink
function listed(array $words) { system('echo ' . implode(' ', $words)); } // sink
function listed_safely($words) { system('echo ' . implode(' ', array_map('escapeshellarg', $words))); }
function request() { system('echo ' . $_GET['host']); } // sink
function value(PingRequest $request) { system("echo $request->host"); } // sink
function flagged(string $text, bool $loud = false) { $loud && system("echo $text"); } // sink
function by_enum(string $text, Format $format) { $format === Format::Raw && system("echo $text"); } // sink
function by_mode($mode, $text) { switch ($mode) { case 'a': break; case 'b': system("echo $text"); } } // sink
function by_reference(string $text, ?array &$lines) { exec("echo $text", $lines); } // sink
function rows(array $rows) { foreach ($rows as $row) { system("echo {$row['name']}"); } } // sink
function mapped_rows(array $rows) { system('echo ' . implode(array_map(fn ($row) => $row['id'], $rows))); } // sink
function nested_key($request) { system("echo {$request['query']['name']}"); } // sink
function passed_on(array $job) { say_host($job); }
function say_host($options) { system('echo ' . $options['host']); } // sink
function last_byte($text) { $text[strlen($text) - 1] !== '/' && system("echo $text"); } // sink
function in_folder(string $baseDir, string $text) { is_dir($baseDir) && system("echo $text"); } // sink
function later($text) { return fn () => system("echo $text"); } // sink
function number(int $count) { system("echo $count"); }

function redirected($name) { proc_close(proc_open(['true'], [1 => ['file', "pages/$name", 'w']], $pipes)); } // sink
function spl($name) { new \SplFileObject(__DIR__ . "/pages/$name"); } // sink
function spl_info($name) { (new \SplFileInfo(__DIR__ . "/pages/$name"))->openFile(); } // sink
function listing($name) { is_dir("pages/$name") && scandir("pages/$name"); } // sink
function moved($name) { rename('pages/none', "pages/$name"); } // sink
function required($name) { require "pages/$name.php"; } // sink
function required_if($name) { file_exists("pages/$name.php") && require_once "pages/$name.php"; } // sink
function filtered($name) { readfile("php://filter/read=string.rot13/resource=pages/$name"); } // sink
function stripped($name) { readfile('pages/' . str_replace('../', '', $name)); } // sink
function contained($name)
{
    $path = realpath(__DIR__ . "/pages/$name");
    $path && str_starts_with($path, __DIR__ . '/pages/') && readfile($path);
}
function sibling($name)
{
    $path = realpath(__DIR__ . "/pages/$name");
    $path && str_starts_with($path, __DIR__ . '/pages') && readfile($path); // sink
}
function not_a_file($name) { file_get_contents("data://text/plain,a/$name"); }
function autoloads($name) { class_exists("App\\$name"); }

function global_handle($name) { global $store; $store->querySingle("SELECT '$name'"); } // sink
function escaped($name) { global $store; $store->query("SELECT '" . \SQLite3::escapeString($name) . "'"); }
function slashed(\PDO $db, $name) { $db->query("SELECT '" . addslashes($name) . "'"); } // sink
function subclass(Database $db, $name) { $db->exec("SELECT '$name'"); } // sink
function untyped($link, $order) { $link->query("SELECT 1 ORDER BY $order"); } // sink
function second_statement(\PDO $db, $name)
{
    $db->query('SELECT count(*) FROM users WHERE active')->fetch();
    $db->query("SELECT id FROM users WHERE name = '$name'"); // sink
}
function unknown_table(\SQLite3 $db, $name) { $db->prepare('INSERT INTO notes (body) VALUES (?)')->bindValue(1, $name); }
function columns(\PDO $db, array $filters)
{
    foreach ($filters as $column => $value) {
        $db->prepare("SELECT 1 WHERE $column = ?")->execute([$value]); // sink
    }
}

function formula($text) { return eval("return $text;"); } // sink
function arithmetic($text) { return preg_match('~^[\d+*/ ().-]+$~D', $text) ? eval("return $text;") : null; }
function interpolated($text) { eval('return "' . addslashes($text) . '";'); } // sink
function slashed_literal($text) { eval("return '" . addslashes($text) . "';"); }
function json_literal($text) { eval('return ' . json_encode($text) . ';'); } // sink
function template($text) { eval("?><p>$text</p>"); } // sink
function template_escaped($text) { eval('?><p>' . htmlspecialchars($text) . '</p>'); }
function heredoc($text) { eval("return <<<'END'\n$text\nEND;"); } // sink
function assigned($name) { eval("\$$name = 1;"); } // sink
function called($name) { eval("return $name('a');"); } // sink
function tagged($text) { str_contains($text, '<?') && eval("?>$text"); } // sink
function cached($text)
{
    $file = tempnam(sys_get_temp_dir(), 'cache');
    file_put_contents($file, "<?php return '$text';");
    return include $file; // sink
}
function parsed($text) { token_get_all("<?php $text"); highlight_string("<?php $text", true); }
