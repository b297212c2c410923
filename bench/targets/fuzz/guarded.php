<?php

// Each function hides one injection behind its guards. Its `_safe` twin has the same guards.

declare(strict_types=1);

/** The label in a print job. */
function label_of(string $job): ?string
{
    if (substr($job, 0, 5) !== '%LBL-') {
        return null;
    }
    $version = substr($job, 5, 3);
    if ($version !== '2.0' && $version !== '2.1') {
        return null;
    }
    $body = ltrim(substr($job, 8));
    return strncmp($body, 'text=', 5) === 0 ? substr($body, 5) : null;
}

function magic(string $job): ?string
{
    $label = label_of($job);
    return $label === null ? null : shell_exec("echo $label");
}

function magic_safe(string $job): ?string
{
    $label = label_of($job);
    return $label === null ? null : shell_exec('echo ' . escapeshellarg($label));
}

function members(): PDO
{
    static $db = null;
    if ($db === null) {
        $db = new PDO('sqlite::memory:');
        $db->exec('CREATE TABLE members (name TEXT, city TEXT)');
    }
    return $db;
}

/** The city in a request. */
function city_of(string $line): ?string
{
    $parts = explode('|', $line, 3);
    if (count($parts) < 3 || $parts[0] !== 'lookup') {
        return null;
    }
    if (!in_array($parts[1], ['members', 'guests'], true)) {
        return null;
    }
    [$field, $value] = array_pad(explode(':', $parts[2], 2), 2, null);
    return $field === 'city' ? $value : null;
}

function fields(string $line): array
{
    $city = city_of($line);
    return $city === null ? [] : members()->query("SELECT name FROM members WHERE city = '$city'")->fetchAll();
}

function fields_safe(string $line): array
{
    $city = city_of($line);
    if ($city === null) {
        return [];
    }
    $statement = members()->prepare('SELECT name FROM members WHERE city = ?');
    $statement->execute([$city]);
    return $statement->fetchAll();
}

/** The name in a request for an archived report. */
function report_of(string $request): ?string
{
    $parts = explode(',', $request, 3);
    if (count($parts) !== 3) {
        return null;
    }
    $year = (int) $parts[0];
    $office = (int) $parts[1];
    if ($year < 2015 || $year > 2024) {
        return null;
    }
    return $office === 443 ? $parts[2] : null;
}

function numbers(string $request): string
{
    $name = report_of($request);
    return $name === null ? '' : (string) @file_get_contents(__DIR__ . "/$name");
}

function numbers_safe(string $request): string
{
    $name = report_of($request);
    return $name === null ? '' : (string) @file_get_contents(__DIR__ . '/' . basename($name) . '.txt');
}

/** The caption of a chart with a custom axis. */
function caption_of(mixed $widget): ?string
{
    if (!is_array($widget) || ($widget['kind'] ?? null) !== 'chart') {
        return null;
    }
    $axis = $widget['axis'] ?? null;
    if (!is_array($axis) || ($axis['scale'] ?? 'linear') !== 'custom') {
        return null;
    }
    return is_string($axis['caption'] ?? null) ? $axis['caption'] : null;
}

function nested(string $json): ?string
{
    $caption = caption_of(json_decode($json, true));
    return $caption === null ? null : eval("return ucfirst('$caption');");
}

function nested_safe(string $json): ?string
{
    $caption = caption_of(json_decode($json, true));
    return $caption === null ? null : eval('return ucfirst(' . var_export($caption, true) . ');');
}

/** Reads settings in sections, and looks up the members of the city under [filter]. */
function parser(string $text): array
{
    $settings = [];
    $section = '';
    $length = strlen($text);
    for ($at = 0; $at < $length; $at++) {
        $char = $text[$at];
        if ($char === ' ' || $char === "\n") {
            continue;
        }
        $end = strpos($text, "\n", $at);
        $end = $end === false ? $length : $end;
        if ($char === '[') {
            if ($text[$end - 1] !== ']') {
                throw new InvalidArgumentException('unclosed section');
            }
            $section = substr($text, $at + 1, $end - $at - 2);
        } elseif ($char !== '#') {
            for ($key = ''; $at < $end && $text[$at] !== '='; $at++) {
                $key .= $text[$at];
            }
            if ($at === $end) {
                throw new InvalidArgumentException('no value');
            }
            $value = '';
            for ($quoted = false, $at++; $at < $end; $at++) {
                if ($text[$at] === '"') {
                    $quoted = !$quoted;
                } elseif ($text[$at] === '\\' && $quoted && $at + 1 < $end) {
                    $value .= $text[++$at];
                } else {
                    $value .= $text[$at];
                }
            }
            $settings[$section][trim($key)] = trim($value);
        }
        $at = $end;
    }
    if (!isset($settings['filter']['city'])) {
        return [];
    }
    $statement = members()->prepare('SELECT name FROM members WHERE city = ?');
    $statement->execute([$settings['filter']['city']]);
    return $statement->fetchAll();
}
