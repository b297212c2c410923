<?php

/**
 * eval, include and require, seen where the engine compiles a string or looks for a file.
 */

declare(strict_types=1);

namespace NyxDyn;

use Closure;
use CompileError;
use ReflectionFunction;

final class Code
{
    public const HOOKS = [
        ['evaluate', 'zend_compile_string'],
        ['load', 'zend_resolve_path'],
    ];

    /** @var ?array{mixed, mixed, string} The place of the latest include, and the file that it leads to. */
    private static ?array $latest = null;

    public static function evaluate(Call $call): void
    {
        $source = Engine::text($call->first);
        Lifetime::$compiled = true;
        if (!Interpreters::isGenerated($call)) {
            Recorder::write('eval', [$source], $call->trace, self::compiles($source) ? [] : ['failed' => true]);
        }
    }

    public static function load(Call $call): void
    {
        $frame = $call->trace[0] ?? [];
        // Functions such as fopen search the include path too, and have their own hooks.
        if (!in_array($frame['function'] ?? '', ['dispatch', 'spl_autoload'], true)) {
            return;
        }
        $path = Engine::path($call->first);
        $place = [$frame['file'] ?? null, $frame['line'] ?? null];
        $isAutoload = self::inAutoloader($call->trace);
        if (self::$latest === [...$place, $path]) {
            // The _once forms look again when the file is new to them. They would skip it for the next input.
            self::$latest = null;
            Lifetime::$spent = Lifetime::$spent || (!$isAutoload && is_file($path));
            return;
        }
        $found = $path === '' || str_contains($path, "\0") ? false : stream_resolve_include_path($path);
        self::$latest = [...$place, $found ?: $path];
        if (!Recorder::stack($call->trace)) {
            return; // The worker is starting a site's script.
        }
        $call->name = 'include';
        Files::record($call, [$path]);
        if ($isAutoload) {
            Lifetime::$autoloaded = true;
        } elseif ($found) {
            Lifetime::$compiled = true;
            self::recordGenerated($call, $found);
        }
    }

    public static function forget(): void
    {
        self::$latest = null;
    }

    /** A file that holds the input was written by the target, as a cache or a compiled template is. */
    private static function recordGenerated(Call $call, string $file): void
    {
        if (Interpreters::isGenerated($call) || !is_file($file) || !is_readable($file)) {
            return;
        }
        $source = '?>' . file_get_contents($file);
        clearstatcache();
        if (Recorder::isMarked($source)) {
            $call->record([$source], ['kind' => 'code', 'grammar' => 'php', 'failed' => !self::compiles($source)]);
        }
    }

    private static function compiles(string $source): bool
    {
        try {
            return (bool) @token_get_all("<?php $source", TOKEN_PARSE);
        } catch (CompileError) {
            return false;
        }
    }

    /** @param list<array<string, mixed>> $trace */
    private static function inAutoloader(array $trace): bool
    {
        foreach (spl_autoload_functions() as $loader) {
            $code = is_callable($loader) ? new ReflectionFunction(Closure::fromCallable($loader)) : null;
            foreach ($code ? $trace : [] as $frame) {
                $inFile = ($frame['file'] ?? null) === $code->getFileName();
                if ($inFile && $frame['line'] >= $code->getStartLine() && $frame['line'] <= $code->getEndLine()) {
                    return true;
                }
            }
        }
        return false;
    }
}
