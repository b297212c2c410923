<?php

require __DIR__ . '/no_such_library.php';

function run(string $text): void
{
}
