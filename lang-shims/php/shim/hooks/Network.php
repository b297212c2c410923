<?php

/**
 * Requests of curl and of the stream wrappers, and plain connections.
 */

declare(strict_types=1);

namespace NyxDyn;

use CurlHandle;
use WeakMap;

final class Network
{
    /** The setting of `curl` is the position of the handle. */
    public const HOOKS = [
        ['option', 'curl_setopt'],
        ['options', 'curl_setopt_array'],
        ['reset', 'curl_reset'],
        ['curl', 'curl_exec', 0],
        ['curl', 'curl_multi_add_handle', 1],
        ['headers', 'get_headers'],
        ['socket', 'fsockopen pfsockopen ftp_connect ftp_ssl_connect'],
        ['address', 'stream_socket_client'],
    ];

    /** The functions of `Files` that fetch a URL, where the others would fail. */
    private const FETCHERS = '/^(fopen|file_get_contents|readfile|file|copy|getimagesize|get_meta_tags|\w+_file'
        . '|imagecreatefrom\w+|SplFileObject::.*|DOMDocument::load.*|XMLReader::open|SimpleXMLElement::__.*)$/';

    /** @var ?WeakMap<CurlHandle, array<int, mixed>> curl cannot be asked for most of its options. */
    private static ?WeakMap $options = null;

    public static function option(Call $call): void
    {
        $call->args[1] = [(int) $call->text(1) => $call->args[2] ?? null];
        self::options($call);
    }

    public static function options(Call $call): void
    {
        [$handle, $given] = $call->args + [null, null];
        if ($handle instanceof CurlHandle && is_array($given)) {
            self::$options ??= new WeakMap();
            $plain = array_filter($given, fn (mixed $value) => !is_object($value) && !is_resource($value));
            self::$options[$handle] = $plain + (self::$options[$handle] ?? []);
        }
    }

    public static function reset(Call $call): void
    {
        if (self::$options && is_object($call->args[0] ?? null)) {
            unset(self::$options[$call->args[0]]);
        }
    }

    public static function curl(Call $call, int $position): void
    {
        $handle = $call->args[$position] ?? null;
        if (!$handle instanceof CurlHandle) {
            return;
        }
        $set = self::$options[$handle] ?? [];
        $url = (string) ($set[CURLOPT_URL] ?? curl_getinfo($handle, CURLINFO_EFFECTIVE_URL));
        // curl refuses such a URL, and supplies a missing scheme.
        if (preg_match('/[\x00-\x20]/', $url)) {
            return;
        }
        $lines = (array) ($set[CURLOPT_HTTPHEADER] ?? []);
        $named = [CURLOPT_USERAGENT => 'User-Agent', CURLOPT_REFERER => 'Referer', CURLOPT_COOKIE => 'Cookie'];
        foreach (array_intersect_key($named, $set) as $option => $name) {
            $lines[] = "$name: $set[$option]";
        }
        $url = preg_match('~^[a-z][a-z\d+.-]*:/~i', $url) ? $url : "http://$url";
        self::request($call, $url, $set[CURLOPT_CUSTOMREQUEST] ?? 'GET', $lines);
    }

    /** A function that takes a file's name has been given `$name`. */
    public static function stream(Call $call, string $name): void
    {
        if ($call->name === 'include' ? ini_get('allow_url_include') : preg_match(self::FETCHERS, $call->name)) {
            self::wrapper($call, $name);
        }
    }

    public static function headers(Call $call): void
    {
        self::wrapper($call, (string) $call->text(0));
    }

    public static function socket(Call $call): void
    {
        $port = (int) ($call->text(1) ?? (str_starts_with($call->name, 'ftp') ? 21 : 0));
        self::connection($call, $call->text(0) . ($port > 0 ? ":$port" : ''));
    }

    public static function address(Call $call): void
    {
        self::connection($call, (string) $call->text(0));
    }

    private static function connection(Call $call, string $address): void
    {
        if (preg_match('~^(?:(?:tcp|udp|ssl|tls[v\d.]*)://)?([^/]+:\d+)~', $address, $found)) {
            $call->record([$found[1]]);
        }
    }

    private static function wrapper(Call $call, string $url): void
    {
        if (!ini_get('allow_url_fopen') || !preg_match('~^(ht|f)tps?://[^\0]*$~i', $url)) {
            return;
        }
        $isContext = fn (mixed $each) => is_resource($each) && get_resource_type($each) === 'stream-context';
        $context = current(array_filter($call->args, $isContext)) ?: stream_context_get_default();
        $set = stream_context_get_options($context)['http'] ?? [];
        $lines = (array) ($set['header'] ?? []);
        if (isset($set['user_agent'])) {
            $lines[] = "User-Agent: {$set['user_agent']}";
        }
        self::request($call, $url, $set['method'] ?? 'GET', $lines);
    }

    /** @param array<mixed> $lines Header lines, which neither client checks. */
    private static function request(Call $call, string $url, mixed $method, array $lines): void
    {
        $parts = parse_url($url);
        if (!isset($parts['scheme'], $parts['host'])) {
            return;
        }
        $host = $parts['host'] . (isset($parts['port']) ? ":{$parts['port']}" : '');
        $path = ($parts['path'] ?? '/') . (isset($parts['query']) ? "?{$parts['query']}" : '');
        $call->record(["{$parts['scheme']}://$host$path"], ['kind' => 'network']);
        $given = trim(implode("\r\n", array_map([Call::class, 'textOf'], $lines)));
        if (Recorder::isMarked($method . $given)) {
            $call->record(["$method $path HTTP/1.1\r\nHost: $host\r\n$given\r\n"], ['kind' => 'request']);
        }
    }
}
