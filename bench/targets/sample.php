<?php

function query(string $name): string
{
    return "SELECT id FROM users WHERE name = '" . str_replace("'", "''", $name) . "'";
}
