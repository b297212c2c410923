<?php

/**
 * Input that went to a method of a made-up object. The real one might be a sink, so the call has not passed.
 */

declare(strict_types=1);

namespace NyxDyn;

use FFI\CData;

final class Swallowed
{
    private const LOGGING = '/^(log|debug|info|notice|warn(ing)?|error|critical|alert|emergency)$/';

    /** Whether any input got there. A later one may have lost its marker, and may run in another copy. */
    private static CData $shared;
    private static ?string $method = null;

    public static function open(): void
    {
        self::$shared = Native::shared('bool seen;');
    }

    /** @param list<mixed> $args */
    public static function note(string $method, array $args): void
    {
        $text = implode(' ', Call::texts($args));
        if (!Recorder::$on || $text === '' || preg_match(self::LOGGING, $method)) {
            return;
        }
        if (Recorder::isMarked($text)) {
            self::$shared->seen = true;
            Recorder::$limitations["$method() belongs to a made-up argument; the real one is not observed."] = true;
        }
        self::$method = self::$shared->seen ? $method : null;
    }

    /** The error of a call that reached no sink. */
    public static function take(): ?string
    {
        [$method, self::$method] = [self::$method, null];
        return $method === null || Recorder::$tally->records
            ? null
            : "NotObserved: the input went to $method() of a made-up argument";
    }
}
