<?php
namespace Office;

abstract class Tool
{
    protected function run(string $line): string
    {
        return (string) shell_exec("echo $line");
    }
}
