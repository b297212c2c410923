<?php
function greeting($name)
{
    return "<p>Hello, $name</p>";
}

require __DIR__ . '/parts/head.php';
echo '<h1>', htmlspecialchars($_GET['name'] ?? ''), '</h1>';
echo greeting($_GET['name'] ?? '');
