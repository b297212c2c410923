<?php

/**
 * What could not be tested, until the runner has been told.
 */

declare(strict_types=1);

namespace NyxDyn;

final class Gaps
{
    private const REPORT = 'Report it to the authors of nyx-dyn, with the version of PHP.';

    /** @var array<string, array<string, string>> By subject. */
    private static array $news = [];

    /** @param array<string, string> $place Its `route` and `file`. */
    public static function add(
        string $kind,
        string $subject,
        string $reason,
        string $remedy = self::REPORT,
        array $place = []
    ): void {
        self::$news[$subject] = compact('kind', 'subject', 'reason', 'remedy') + $place;
    }

    /** @return array<string, mixed> The field of a message, if there are any. */
    public static function take(): array
    {
        [$news, self::$news] = [self::$news, []];
        return $news ? ['gaps' => array_values($news)] : [];
    }
}
