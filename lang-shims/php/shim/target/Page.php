<?php

/**
 * What a function prints, which is a response if it is HTML or the function reads a request.
 */

declare(strict_types=1);

namespace NyxDyn;

final class Page
{
    /** Elements of a layout. */
    private const MARKUP = '~</(a|b|body|button|div|em|form|h[1-6]|html|label|li|option|p|pre|span|strong|td)>'
        . '|<(br|hr) ?/?>|<input\s|<(a|div|form|iframe|img|link|meta|span)\s[\w-]+=["\']~i';
    private const SHOWN_ERROR = '/^\n(Warning|Notice|Deprecated|Fatal error): .* on line \d+\n$/sD';

    public static string $input = '';
    private static string $body = '';

    /** Each write passes through at once, so the stack is that of the code that prints. */
    public static function watch(): void
    {
        ob_start([self::class, 'printing'], 1);
    }

    public static function printing(string $text): string
    {
        if (Recorder::$on && !preg_match(self::SHOWN_ERROR, $text)) {
            Body::append(self::$body, $text);
            Prints::note($text);
        }
        return $text;
    }

    public static function end(): void
    {
        if (self::$body !== '') {
            $body = self::$body;
            $printed = Prints::take($body);
            if (Recorder::isMarked($body) && (self::readsRequest() || self::hasOwnMarkup($body))) {
                $status = preg_match('/^Location:/mi', Headers::$head) ? 302 : 200;
                // The other headers have records of their own.
                preg_match_all('/^(Content-|X-Content-).*\n/mi', Headers::$head, $lines);
                Recorder::write('http.response', [$body, $status, implode($lines[0])], [], ['printed' => $printed]);
            }
        }
        Headers::$head = self::$body = '';
        // Code that sends a file closes every buffer first.
        if (ob_get_level() === 0) {
            self::watch();
        }
    }

    /** An input that is only echoed makes no page, whatever it holds. */
    private static function hasOwnMarkup(string $body): bool
    {
        preg_match_all(self::MARKUP, $body, $tags);
        $given = urldecode(self::$input) . stripslashes(self::$input) . base64_decode(self::$input);
        return (bool) array_filter($tags[0], fn (string $tag) => stripos($given, $tag) === false);
    }

    private static function readsRequest(): bool
    {
        return $_GET || $_POST || $_COOKIE || $_REQUEST || $_FILES;
    }
}
