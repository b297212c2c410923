<?php

// Sends a marker through each family of hooks. The input is the name of a step, then the marker.

function library(string $name): bool
{
    return extension_loaded($name) ?: throw new Exception('no such library');
}

function call(string $function, mixed ...$arguments): mixed
{
    return function_exists($function) ? $function(...$arguments) : throw new Exception('no such library');
}

function check(string $text): void
{
    [$step, $marker] = explode(' ', $text);
    $entity = "<!DOCTYPE a [<!ENTITY e SYSTEM '$marker.dtd'>]><a>&e;</a>";
    match ($step) {
        'exec' => function_exists('exec') ? exec("echo $marker") : call('exec'),
        'proc_open' => function_exists('proc_open') ? proc_open(['echo', $marker], [], $pipes) : call('proc_open'),
        'file_put_contents' => file_put_contents($marker, ''),
        'SplFileObject' => new SplFileObject($marker),
        'file_exists' => file_exists($marker),
        'include' => @include "$marker.php",
        'eval' => eval("return '$marker';"),
        'PDO' => library('pdo_sqlite') && (new PDO('sqlite::memory:'))->query("SELECT '$marker'"),
        'SQLite3' => library('sqlite3') && (new SQLite3(':memory:'))->query("SELECT '$marker'"),
        'file_get_contents' => @file_get_contents("http://$marker.test/"),
        'fsockopen' => @fsockopen("$marker.test", 80),
        'curl' => library('curl') && curl_exec(curl_init("http://$marker.test/")),
        'unserialize' => unserialize(serialize($marker)),
        'classes' => unserialize('O:' . strlen($marker) . ":\"$marker\":0:{}"),
        'SimpleXML' => library('simplexml') && simplexml_load_string("<$marker/>"),
        'entities' => library('dom') && @(new DOMDocument())->loadXML($entity, LIBXML_NOENT),
        'DOMXPath' => library('dom') && (new DOMXPath(new DOMDocument()))->query("//$marker"),
        'interpreter' => call('shell_exec', escapeshellarg(PHP_BINARY) . ' ' . __DIR__ . "/child.php $marker"),
    };
}

function compare(string $text): int
{
    $others = ['by-member', 'other'];
    if ($text === 'by-operator' || in_array($text, $others)) {
        return 1;
    }
    if (strlen($text) > 4242) {
        return 2;
    }
    if (str_starts_with($text, 'by-start') || str_ends_with($text, 'by-end')) {
        return 3;
    }
    if (str_contains($text, 'by-search') || strpos($text, 'by-find')) {
        return 4;
    }
    if (count(explode('by-cut', $text)) > 1) {
        return 5;
    }
    $map = [$text => 1];
    if (isset($map['by-key'])) {
        return 6;
    }
    return preg_match('/by-match+/', $text) ? 7 : 0;
}
