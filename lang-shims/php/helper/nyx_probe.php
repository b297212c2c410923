<?php

/**
 * Hand-placed probes for nyx-dyn: call __nyx_probe('sql', $statement) just before a sink.
 *
 * This file stands alone and may be copied into a project. Without NYX_PROBE_PATH it does nothing.
 */

declare(strict_types=1);

if (!function_exists('__nyx_probe')) {
    /** Marks an argument to be recorded as Bytes even if it is valid UTF-8. */
    function __nyx_bytes(string $bytes): object
    {
        return (object) ['nyxBytes' => $bytes];
    }

    /** The flag that throws also leaves the caller's json_last_error() alone. */
    function __nyx_json(mixed $value, int $flags = 0): string
    {
        $raw = JSON_UNESCAPED_SLASHES | JSON_UNESCAPED_UNICODE | JSON_UNESCAPED_LINE_TERMINATORS;
        return json_encode($value, $flags | $raw | JSON_THROW_ON_ERROR);
    }

    /** @return array{kind: string, value: int|string|list<int>} */
    function __nyx_argument(mixed $value): array
    {
        if (is_int($value)) {
            return ['kind' => 'Int', 'value' => $value];
        }
        if ($value instanceof stdClass && isset($value->nyxBytes)) {
            $bytes = (string) $value->nyxBytes;
        } else {
            $bytes = is_scalar($value) || $value instanceof Stringable ? (string) $value : get_debug_type($value);
            if (preg_match('//u', $bytes) === 1) {
                return ['kind' => 'String', 'value' => $bytes];
            }
        }
        return ['kind' => 'Bytes', 'value' => array_values(unpack('C*', $bytes) ?: [])];
    }

    /**
     * One line of the probe channel.
     *
     * @param array<mixed> $args
     * @param array<string, mixed> $fields
     */
    function __nyx_line(string $callee, array $args, string $id, array $fields): string
    {
        return __nyx_json([
            'sink_callee' => $callee,
            'args' => array_map('__nyx_argument', array_values($args)),
            'captured_at_ns' => (int) (microtime(true) * 1e6) * 1000,
            'payload_id' => $id,
        ] + $fields, JSON_INVALID_UTF8_SUBSTITUTE) . "\n";
    }

    /**
     * The places in a backtrace, without those in evaluated code or under the folder `$hidden`.
     *
     * @param list<array<string, mixed>> $trace
     * @return list<array{string, int, string}>
     */
    function __nyx_stack(array $trace, string $hidden = "\0"): array
    {
        $stack = [];
        foreach ($trace as $depth => $frame) {
            $file = $frame['file'] ?? null;
            if ($file === null || str_starts_with($file, $hidden) || str_ends_with($file, "eval()'d code")) {
                continue;
            }
            $caller = $trace[$depth + 1] ?? [];
            $name = $caller['function'] ?? '';
            if (isset($caller['class'])) {
                $name = explode("\0", $caller['class'])[0] . "::$name";
            }
            $stack[] = [$file, $frame['line'], str_contains($name, '{closure') ? '' : $name];
        }
        return array_slice($stack, 0, 32);
    }

    /** Records that `$callee` is about to be given `$args`. */
    function __nyx_probe(string $callee, mixed ...$args): void
    {
        $trace = debug_backtrace(DEBUG_BACKTRACE_IGNORE_ARGS, 48);
        if (class_exists(NyxDyn\Recorder::class, false)) {
            NyxDyn\Recorder::write($callee, $args, $trace);
        } elseif ($path = getenv('NYX_PROBE_PATH')) {
            $line = __nyx_line($callee, $args, (string) getenv('NYX_PAYLOAD_ID'), ['stack' => __nyx_stack($trace)]);
            file_put_contents($path, $line, FILE_APPEND);
        }
    }
}
