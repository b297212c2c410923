<?php

function shout(string $text): string
{
    return "echo $text";
}
