<?php

/**
 * An HTTP request from the runner.
 */

declare(strict_types=1);

namespace NyxDyn;

final class Request
{
    public string $method;
    public string $uri;
    public string $body;

    /** @var array<string, string> */
    public array $headers = [];

    public function __construct(string $message)
    {
        [$head, $this->body] = explode("\r\n\r\n", $message, 2) + [1 => ''];
        $lines = explode("\r\n", $head);
        [$this->method, $this->uri] = explode(' ', array_shift($lines)) + [1 => '/'];
        foreach ($lines as $line) {
            [$name, $value] = explode(':', $line, 2) + [1 => ''];
            $this->headers[$name] = trim($value, " \t");
        }
    }

    public function path(): string
    {
        return rawurldecode(explode('?', $this->uri)[0]);
    }

    /** @return array<string, string> As CGI names them. */
    public function variables(): array
    {
        $all = [
            'REQUEST_METHOD' => $this->method, 'REQUEST_URI' => $this->uri,
            'QUERY_STRING' => explode('?', $this->uri, 2)[1] ?? '',
            'SERVER_PROTOCOL' => 'HTTP/1.1', 'GATEWAY_INTERFACE' => 'CGI/1.1', 'REQUEST_SCHEME' => 'http',
            'SERVER_SOFTWARE' => 'nyx-dyn', 'SERVER_NAME' => 'localhost', 'SERVER_PORT' => '80',
            'SERVER_ADDR' => '127.0.0.1', 'REMOTE_ADDR' => '127.0.0.1', 'REMOTE_PORT' => '49152',
        ];
        foreach ($this->headers as $name => $value) {
            $key = strtoupper(strtr((string) $name, '-', '_'));
            $all[in_array($key, ['CONTENT_TYPE', 'CONTENT_LENGTH'], true) ? $key : "HTTP_$key"] = $value;
        }
        if (preg_match('/^Basic (\S+)/i', $all['HTTP_AUTHORIZATION'] ?? '', $found)) {
            [$all['PHP_AUTH_USER'], $all['PHP_AUTH_PW']] = explode(':', base64_decode($found[1]), 2) + [1 => ''];
        }
        return $all;
    }
}
