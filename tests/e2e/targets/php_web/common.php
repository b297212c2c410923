<?php

function param($name)
{
    return $_GET[$name] ?? '';
}

function find($name)
{
    $db = new PDO('sqlite::memory:');
    $db->exec('CREATE TABLE items (name TEXT)');
    return $db->query("SELECT * FROM items WHERE name = '$name'")->fetchAll();
}
