<?php

// Reaches its sink only if the hooks leave PHP's behaviour as it is.

declare(strict_types=1);

function throws(string $type, callable $call): bool
{
    try {
        $call();
    } catch (Throwable $error) {
        return $error instanceof $type && $error->getFile() === __FILE__;
    }
    return false;
}

function check(string $text): void
{
    $local = 41;
    eval('$local++;');
    exec('echo one; exit 3', $lines, $status);
    json_decode('{');
    @file_get_contents(__DIR__ . '/missing');
    $facts = [
        $local === 42,
        [$lines, $status] === [['one'], 3],
        json_last_error() === JSON_ERROR_SYNTAX,
        error_get_last()['line'] === __LINE__ - 5,
        throws(TypeError::class, fn () => file_exists(1)),
        throws(PDOException::class, fn () => (new PDO('sqlite::memory:'))->query('not SQL')),
        throws(ValueError::class, fn () => system('')),
        (new ReflectionFunction('system'))->isInternal(),
        !isset($GLOBALS['error']),
    ];
    if (!in_array(false, $facts, true)) {
        system("echo $text"); // sink
    }
}
