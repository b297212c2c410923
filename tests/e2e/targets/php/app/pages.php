<?php

// Functions that print. Some are flawed on purpose.

function heading(string $title): void
{
    echo '<h1>';
    echo $title; // sink
    echo '</h1>';
}

function hello(): void
{
    printf('Hello, %s', $_GET['name']); // sink
}

function escaped(string $title): void
{
    ?><h1><?= htmlspecialchars($title) ?></h1><?php
}

function terminal(string $name): void
{
    echo "usage: tool <file>\nno such file: $name\n";
}

function data(): void
{
    header('Content-Type: application/json');
    echo json_encode(['name' => $_GET['name']]);
}

function warns(): void
{
    ini_set('display_errors', '1');
    trigger_error($_GET['name'], E_USER_WARNING);
}

function agent(): void
{
    echo "<p>{$_SERVER['HTTP_USER_AGENT']}</p>"; // sink
}
