<?php

/**
 * A real request for a function that reads uploads, the raw body or filter_input, which no global can stand for.
 */

declare(strict_types=1);

namespace NyxDyn;

final class Visit
{
    /** The name of the place that is the raw body. */
    public const BODY = 'php://input';

    private const BOUNDARY = 'nyx-dyn-part';
    private const HARMLESS = ['name' => '1.png', 'type' => 'image/png', 'tmp_name' => '1'];

    /**
     * @param list<string> $read The members of $_FILES that are read, such as photo.size or photos.name.0.
     * @return list<string> Those that a client chooses. `tmp_name` stands for the content.
     */
    public static function uploadFields(array $read): array
    {
        $chosen = preg_grep('/^[^.]+\.(name|full_path|type|tmp_name)\b/', $read);
        $names = preg_replace('/^([^.]+)(?:\.\w+(\.0)?)?.*/', '$1.name$2', $read);
        return array_values(array_unique([...$chosen, ...$names]));
    }

    /**
     * Has PHP parse a request made of the globals as they stand, of the uploads, and of `$body` if there is one.
     *
     * @param list<string> $uploads From uploadFields().
     * @param ?string $taker The one of them that takes `$input`.
     */
    public static function send(array $uploads, ?string $taker, string $input, ?string $body): void
    {
        $type = $body === null ? 'application/x-www-form-urlencoded' : 'application/json';
        if ($body === null && $uploads) {
            [$type, $body] = ['multipart/form-data; boundary=' . self::BOUNDARY, self::parts($uploads, $taker, $input)];
        }
        $body ??= http_build_query($_POST);
        $head = ($body === '' ? 'GET' : 'POST') . ' /?' . http_build_query($_GET + $_REQUEST) . " HTTP/1.1\r\n"
            . "Content-Type: $type\r\nCookie: " . http_build_query($_COOKIE, '', '; ', PHP_QUERY_RFC3986);
        // PHP takes one request for each process.
        Lifetime::spend();
        Hooks::unobserved(static function () use ($head, $body): void {
            if (!class_exists(Server::class, false)) {
                require __DIR__ . '/../web/Request.php';
                require __DIR__ . '/../web/Server.php';
                Server::open();
            }
            Server::receive(new Request("$head\r\n\r\n$body"), []);
        });
    }

    /** @param list<string> $uploads */
    private static function parts(array $uploads, ?string $taker, string $input): string
    {
        $files = [];
        foreach ($uploads as $path) {
            [$name, $member, $item] = explode('.', $path) + [2 => null];
            $name .= $item === null ? '' : '[]';
            $files[$name] ??= self::HARMLESS;
            if ($path === $taker) {
                $files[$name][$member === 'full_path' ? 'name' : $member] = $input;
            }
        }
        $start = '--' . self::BOUNDARY . "\r\nContent-Disposition: form-data; name=";
        $body = '';
        foreach (array_filter(explode('&', http_build_query($_POST))) as $pair) {
            [$name, $value] = array_map('urldecode', explode('=', $pair));
            $body .= "$start\"$name\"\r\n\r\n$value\r\n";
        }
        foreach ($files as $name => $file) {
            $filename = addcslashes(strtr($file['name'], "\r\n", '  '), '"\\');
            $type = strtr($file['type'], "\r\n", '  ');
            $body .= "$start\"$name\"; filename=\"$filename\"\r\nContent-Type: $type\r\n\r\n$file[tmp_name]\r\n";
        }
        return "$body--" . self::BOUNDARY . "--\r\n";
    }
}
