<?php

/**
 * The functions that PHP has only under a web server.
 */

declare(strict_types=1);

if (!function_exists('getallheaders')) {
    /** @return array<string, string> */
    function getallheaders(): array
    {
        return NyxDyn\Server::$headers;
    }

    /** @return array<string, string> */
    function apache_request_headers(): array
    {
        return getallheaders();
    }
}
