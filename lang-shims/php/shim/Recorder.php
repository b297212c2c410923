<?php

/**
 * Writes the records of the input that is being run.
 */

declare(strict_types=1);

namespace NyxDyn;

use FFI\CData;

final class Recorder
{
    private const APPEND_ONLY = 0x401;

    public static bool $on = false;
    public static string $id = '';
    public static string $marker = '';

    /** Shared with the worker's parent, which answers for a process that ends without a word. */
    public static CData $tally;

    /** The process that takes inputs. Any other is a child of the target. */
    public static int $owner = 0;

    /** @var array<string, true> Sentences on what could not be observed, as keys. */
    public static array $limitations = [];

    private static int $descriptor;
    private static string $shimFolder;

    public static function open(): void
    {
        self::$descriptor = Native::hide(Native::$c->open((string) getenv('NYX_PROBE_PATH'), self::APPEND_ONLY));
        self::$tally = Native::shared('int records; bool lost;');
        self::$shimFolder = dirname(__DIR__) . '/';
    }

    public static function begin(string $id, string $marker): void
    {
        self::$id = $id;
        self::$marker = $marker;
        self::$tally->records = 0;
        self::$tally->lost = false;
        self::$on = true;
    }

    public static function inChild(): bool
    {
        return getmypid() !== self::$owner;
    }

    public static function isMarked(string $text): bool
    {
        return self::$marker !== '' && stripos($text, self::$marker) !== false;
    }

    /**
     * @param list<array<string, mixed>> $trace
     * @return list<array{string, int, string}>
     */
    public static function stack(array $trace): array
    {
        return __nyx_stack($trace, self::$shimFolder);
    }

    /**
     * @param array<mixed> $args
     * @param list<array<string, mixed>> $trace
     * @param array<string, mixed> $fields
     */
    public static function write(string $callee, array $args, array $trace, array $fields = []): void
    {
        if (!self::$on) {
            return;
        }
        $fields['stack'] = self::stack($trace);
        if (self::inChild()) {
            $fields['child'] = true;
        } else {
            self::$tally->records += 1;
        }
        $line = __nyx_line($callee, $args, self::$id, $fields);
        if (Native::$c->write(self::$descriptor, $line, strlen($line)) !== strlen($line)) {
            self::$tally->lost = true;
        }
    }
}
