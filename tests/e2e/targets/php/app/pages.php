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

function uploaded(): void
{
    if (is_uploaded_file($_FILES['photo']['tmp_name'])) {
        echo 'Saved ', $_FILES['photo']['name']; // sink
    }
}

function filtered(): void
{
    echo filter_input(INPUT_POST, 'name'); // sink
}

function posted(): void
{
    echo '<p>', json_decode(file_get_contents('php://input'), true)['title'] ?? '', '</p>'; // sink
}

function measured(): void
{
    echo '<p>', $_FILES['photo']['size'], ' bytes in ', $_FILES['photo']['tmp_name'], '</p>';
}

function kept(): void
{
    echo '<p>', filter_input(INPUT_GET, 'name', FILTER_SANITIZE_SPECIAL_CHARS), '</p>';
}

function parsed(string $document): void
{
    shell_exec('echo ' . simplexml_load_string($document)->host); // sink
}

function pictured(string $title): void
{
    echo "<img alt='" . htmlspecialchars($title, ENT_COMPAT) . "'>"; // sink
}
