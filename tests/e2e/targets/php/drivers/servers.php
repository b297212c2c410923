<?php

// Each driver against its real server. The unsafe functions are flawed on purpose.

$server = getenv('SERVER');
system("sh $server.sh");
$at = json_decode(file_get_contents("$server.json"), true);
if ($server === 'mariadb') {
    $link = new mysqli($at['host'], $at['user'], '', $at['database'], $at['port']);
    $pdo = new PDO("mysql:host={$at['host']};dbname={$at['database']}", $at['user']);
} else {
    $link = pg_connect("host={$at['host']} user={$at['user']} dbname={$at['database']}");
    $pdo = new PDO("pgsql:host={$at['host']};dbname={$at['database']}", $at['user']);
}

function each_of(callable ...$calls): void
{
    foreach ($calls as $call) {
        try {
            $call();
        } catch (Exception) {
            continue;
        }
    }
}

function mariadb_unsafe(string $name): void
{
    global $link, $pdo;
    $sql = "SELECT id FROM items WHERE name = '$name'";
    each_of(
        fn () => $link->query($sql), // sink
        fn () => mysqli_query($link, $sql), // sink
        fn () => $link->prepare($sql), // sink
        fn () => mysqli_stmt_prepare(mysqli_stmt_init($link), $sql), // sink
        fn () => $pdo->query($sql), // sink
        fn () => $link->query('SELECT name FROM items WHERE id = ' . $link->real_escape_string($name)), // sink
    );
}

function mariadb_safe(string $name): void
{
    global $link, $pdo;
    $link->query("SELECT id FROM items WHERE name = '" . $link->real_escape_string($name) . "'");
    $pdo->query('SELECT id FROM items WHERE name = ' . $pdo->quote($name));
    $statement = $link->prepare('SELECT id FROM items WHERE name = ?');
    $statement->bind_param('s', $name);
    $statement->execute();
}

function postgres_unsafe(string $name): void
{
    global $link, $pdo;
    $sql = "SELECT id FROM items WHERE name = '$name'";
    each_of(
        fn () => pg_query($link, $sql), // sink
        fn () => pg_query($sql), // sink
        fn () => pg_query_params($link, "$sql AND id = $1", [1]), // sink
        fn () => $pdo->query("SELECT id FROM items WHERE name = '" . addslashes($name) . "'"), // sink
    );
}

function postgres_safe(string $name): void
{
    global $link, $pdo;
    pg_query($link, 'SELECT id FROM items WHERE name = ' . pg_escape_literal($link, $name));
    pg_query_params($link, 'SELECT id FROM items WHERE name = $1', [$name]);
    $pdo->query('SELECT id FROM items WHERE name = ' . $pdo->quote($name));
}
