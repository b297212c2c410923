<?php

function fetch(string $url, int $protocols): void
{
    $handle = curl_init($url);
    curl_setopt_array($handle, [CURLOPT_PROTOCOLS => $protocols, CURLOPT_RETURNTRANSFER => true]);
    curl_exec($handle);
}

function open_curl(string $url): void
{
    fetch($url, CURLPROTO_HTTP);
}

function safe_protocols(string $url): void
{
    fetch($url, CURLPROTO_DICT);
}
