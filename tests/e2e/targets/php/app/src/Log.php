<?php

namespace App;

interface Log
{
    public function note(string $line, array $context = []): void;
}
