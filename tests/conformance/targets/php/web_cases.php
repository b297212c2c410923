<?php

// The conformance cases of the web classes. Half are flawed on purpose.

require 'Twig/autoload.php';

function ssrf(string $url)
{
    return curl_exec(curl_init($url)); // sink
}

function ssrf_safe(string $name)
{
    return curl_exec(curl_init('http://api.example.test/users/' . rawurlencode($name)));
}

function xss(string $name) // sink
{
    return "<p>$name</p>";
}

function xss_safe(string $name)
{
    return '<p>' . htmlspecialchars($name) . '</p>';
}

function open_redirect(string $to)
{
    header("Location: $to"); // sink
}

function open_redirect_safe(string $to)
{
    header('Location: /login?next=' . rawurlencode($to));
}

function twig()
{
    return new Twig\Environment(new Twig\Loader\ArrayLoader());
}

function template_injection(string $name)
{
    return twig()->createTemplate("Hello $name")->render(); // sink
}

function template_injection_safe(string $name)
{
    return twig()->createTemplate('Hello {{ name }}')->render(['name' => $name]);
}

function deserialization(string $data)
{
    return @unserialize($data); // sink
}

function deserialization_safe(string $data)
{
    return @unserialize($data, ['allowed_classes' => false]);
}

function xxe(string $text)
{
    return @simplexml_load_string($text, options: LIBXML_NOENT); // sink
}

function xxe_safe(string $text)
{
    return @simplexml_load_string($text);
}

function xpath_injection(string $name)
{
    return @simplexml_load_string('<users/>')->xpath("//user[@name='$name']"); // sink
}

function xpath_injection_safe(string $name)
{
    return xpath_injection(str_replace("'", '', $name));
}

function ldap_injection(string $name)
{
    return @ldap_search(ldap_connect('ldapi://%2Ftmp%2Fno-directory'), 'dc=test', "(uid=$name)"); // sink
}

function ldap_injection_safe(string $name)
{
    return ldap_injection(ldap_escape($name, '', LDAP_ESCAPE_FILTER));
}
