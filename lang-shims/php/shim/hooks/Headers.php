<?php

/**
 * Headers that a function sets. Those of a script are in its whole response.
 */

declare(strict_types=1);

namespace NyxDyn;

final class Headers
{
    public const HOOKS = [['header', 'header']];

    public static bool $served = false;

    /** The lines that the call has set. */
    public static string $head = '';

    public static function header(Call $call): void
    {
        $line = rtrim((string) $call->text(0), " \t\r\n\v\f");
        // PHP drops a header that holds one of these.
        if (!self::$served && strpbrk($line, "\r\n\0") === false) {
            $status = (int) $call->text(2) ?: (stripos($line, 'Location:') === 0 ? 302 : 200);
            self::$head .= "$line\r\n";
            $call->record(['', $status, "$line\r\n"]);
        }
    }
}
