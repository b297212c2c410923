<?php

// The conformance cases. Most are flawed on purpose.

const FILES = __DIR__ . '/files/';

function shop(): PDO
{
    $db = new PDO('sqlite::memory:');
    $db->exec('CREATE TABLE items (id INTEGER, name TEXT)');
    return $db;
}

function run_program(string ...$words): void
{
    proc_close(proc_open($words, [], $pipes)); // sink
}

class Greeter
{
    private string $program = 'echo';

    public function greet(string $name): void
    {
        system("$this->program $name"); // sink
    }
}

function shell_bare(string $text): void
{
    system("echo $text"); // sink
}

function shell_single_quoted(string $text): void
{
    exec("echo '$text'", $lines, $status); // sink
}

function shell_double_quoted(string $text): void
{
    `echo "$text"`; // sink
}

function shell_whole(string $text): void
{
    passthru($text); // sink
}

function shell_recased(string $text): void
{
    shell_exec('echo ' . strtoupper(trim($text))); // sink
}

function shell_in_argv(string $text): void
{
    proc_close(proc_open(['sh', '-c', "echo $text"], [], $pipes)); // sink
}

function shell_escaped(string $text): void
{
    system('echo ' . escapeshellarg($text));
}

function shell_positional(string $text): void
{
    run_program('sh', '-c', 'echo "$1"', 'sh', $text);
}

function shell_printed(string $text): void
{
    echo "ls $text\n";
}

function argv_fixed(string $text): void
{
    run_program('printf', '%s', $text);
}

function option_git(string $text): void
{
    run_program('git', 'ls-remote', $text, 'HEAD');
}

function option_guarded(string $text): void
{
    run_program('git', 'ls-remote', '--', $text, 'HEAD');
}

function sql_string(string $text): void
{
    shop()->query("SELECT id FROM items WHERE name = '$text'"); // sink
}

function sql_number(string $text): void
{
    shop()->prepare("SELECT name FROM items WHERE id = $text")->execute(); // sink
}

function sql_escaped(string $text): void
{
    shop()->query("SELECT id FROM items WHERE name = '" . str_replace("'", "''", $text) . "'");
}

function path_read(string $text): void
{
    file_get_contents(FILES . $text); // sink
}

function path_write(string $text): void
{
    file_put_contents(FILES . $text, 'x'); // sink
}

function path_if_exists(string $text): void
{
    if (is_file(FILES . $text)) {
        readfile(FILES . $text); // sink
    }
}

function path_basename(string $text): void
{
    file_get_contents(FILES . basename($text));
}

function path_stat(string $text): void
{
    file_exists(FILES . $text);
}

function second_parameter(string $first, string $text): void
{
    system('echo ' . escapeshellarg($first) . ' ' . $text); // sink
}

function deferred(string $text): void
{
    $fiber = new Fiber(function () use ($text) {
        Fiber::suspend();
        system("echo $text"); // sink
    });
    $fiber->start();
    register_shutdown_function([$fiber, 'resume']);
}

function raises_after(string $text): void
{
    system("echo $text"); // sink
    throw new RuntimeException('after');
}

function noisy(string $text): void
{
    echo str_repeat('x', 1 << 20);
    fwrite(STDERR, str_repeat('x', 1 << 20));
    system("echo $text"); // sink
}

function seeded(string $text): void
{
    if (!preg_match('/^id=\d+;name=(.*)$/s', $text, $parts)) {
        throw new InvalidArgumentException('not a record');
    }
    system("echo $parts[1]"); // sink
}

function say(string $text): void
{
    system("echo $text"); // sink
}

function two_callers(string $text): void
{
    say("one $text");
    say("two $text");
}

function by_hand(string $text): void
{
    __nyx_probe('sql', "SELECT 1 FROM items WHERE name = '$text'"); // sink
}

function code_whole(string $text): void
{
    eval($text); // sink
}

function code_string(string $text): void
{
    eval("return strlen('$text');"); // sink
}

function code_escaped(string $text): void
{
    eval('return ' . var_export($text, true) . ';');
}

function always_raises(string $text): void
{
    throw new LogicException('never');
}

function hangs(string $text): void
{
    sleep(3600);
}
