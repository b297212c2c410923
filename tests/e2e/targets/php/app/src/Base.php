<?php

namespace App;

abstract class Base
{
    public static function announce(string $text): void
    {
        system(static::PROGRAM . " $text"); // sink
    }
}
