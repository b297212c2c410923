<?php

// Harmless code, for the worker's counters, compares and held processes.

declare(strict_types=1);

namespace Counted;

use function strtoupper as upper;

const LIMIT = PHP_INT_SIZE > 4 ? 3 : 2;

#[\Attribute]
class Tag
{
    public const KIND = LIMIT > 2 && true ? 'wide' : 'narrow';
    public ?string $name = self::KIND ?? 'none';

    public function __construct(?int $size = LIMIT ? 1 : 0)
    {
    }

    public static function match(): string
    {
        return static::class;
    }
}

/** Each input takes another edge. */
function edges(string $text): void
{
    if ($text === 'if') $seen = 1;
    $text === 'and' && $seen = 2;
    $text !== 'or' or $seen = 3;
    $seen = $text === 'ternary' ? 4 : 5;
    $seen = [$text => 1]['coalesce'] ?? 6;
    $seen = match ($text) { 'arm' => 7, default => 8 };
    switch ($text) {
        case 'case':
            $seen = 9;
    }
    foreach (array_keys([$text], 'foreach') as $each) $seen = 10;
    try {
        intdiv(1, strcmp($text, 'catch'));
    } catch (\Error) {
    }
    array_map(fn () => 11, array_keys([$text], 'arrow'));
    for ($round = 0; $round < (int) $text; $round++);
}

#[Tag(LIMIT ? 1 : 2)]
function syntax(string $text): string
{
    static $calls = LIMIT ? 0 : 1;
    $out = [Tag::match(), (new Tag(size: $text ? 1 : 2))->name, __LINE__, basename(__FILE__)];
    if (!$text) foreach ([1] as $each) $out[] = 'never'; else $out[] = 'else';
    foreach ([1, 2] as $each):
        if ($each === 1): $out[] = 'one'; elseif (2 === $each): $out[] = 'two'; else: $out[] = 'never'; endif;
    endforeach;
    for ($i = 0, $j = 5; $j--, $i < 2; $i++) $out[] = $j;
    for (;;) break;
    do $out[] = $i; while (--$i);
    switch (true) {
        case $text ? false : true: $out[] = 'never';
        default; $out[] = 'default';
    }
    $map = ['a' => 'b'];
    $map['c'] ??= $map['x'] ?? $map['y']['z'] ?? null ?: 'last';
    $out[] = "{$map[$text ? 'a' : 'c']} $map[c] ? (" . <<<TEXT
        {$map[$unset ?? 'c']}?
        TEXT;
    $out[] = $text ? fn (?int $n = null): ?int => $n ?? 7 : null;
    $out[] = array_pop($out)();
    $same = fn &(array &$list) => $list[0];
    $first = &$same($out);
    $first = upper($first);
    $found = $text and $none = false or $out[] = 'word';
    $out[] = match (true) { !$text, default_() => fn () => 0, default => [1 => $text ? 'yes' : 'no'][1] };
    $out[] = (new class ($text ?: 'none') { public function __construct(public ?string $given = null) {} })->given;
    $out[] = implode(iterator_to_array((function () use ($text): \Generator { $text ? yield 1 => 'y' : yield; })()));
    ob_start();
    ?><?php if ($text): ?>(<?= $text ? 'html' : '' ?><?php endif ?><?php
    $out[] = ob_get_clean();
    $out[] = include 'parts/outer.php';
    return json_encode($out);
}

function default_(): bool
{
    return false;
}

function compares(string $text): void
{
    $decoded = json_decode('{"inner": {}}');
    $table = ['left' => 1];
    $alias = &$text;
    'yoda' === $alias;
    strlen($text) > 40;
    str_starts_with($text, 'pre');
    str_ends_with($text, 'post');
    strpos($text, 'mid');
    explode('|', $text);
    preg_match('/^a+\d$/i', $text);
    in_array($text, ['red', 'green'], true);
    isset($table['absent'], $table['left']);
    isset($table[$text]);
    $decoded->inner->depth ?? null;
    switch ($text) {
        case 'north':
        case 'south':
    }
    new class () {
        public function __construct()
        {
            $this == new \stdClass();
        }

        public function __toString(): string
        {
            throw new \LogicException('watching ran this');
        }
    };
}

function late(string $text): void
{
    if ($text !== '') {
        require __DIR__ . "/parts/$text.php";
    }
}

function starts(string $text): string
{
    $first = shell_exec('echo first');
    $last = exec('echo second; exit 3', $lines, $status);
    $pipe = popen('echo third', 'r');
    $piped = [stream_get_contents($pipe), pclose($pipe)];
    return json_encode([$first, $last, $lines, $status, $piped, (bool) proc_open(['true'], [], $pipes)]);
}
