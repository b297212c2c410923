<?php

/**
 * What a call leaves behind that PHP expects to end with the request.
 */

declare(strict_types=1);

namespace NyxDyn;

final class Lifetime
{
    public const HOOKS = [
        ['spend', 'define class_alias chdir session_start set_include_path stream_wrapper_register'],
        ['atShutdown', 'register_shutdown_function'],
    ];

    /** The next input needs a fresh copy of the loaded process. */
    public static bool $spent = false;

    /** How the call came by new source, if it did. */
    public static bool $compiled = false;
    public static bool $autoloaded = false;

    /** @var list<list<mixed>> Each callback with its arguments. */
    private static array $callbacks = [];
    private static int $functions;
    private static int $classes;

    public static function begin(): void
    {
        self::$compiled = self::$autoloaded = false;
        self::$functions = Engine::functionCount();
        self::$classes = Engine::classCount();
        Code::forget();
    }

    public static function spend(): void
    {
        self::$spent = true;
    }

    public static function atShutdown(Call $call): void
    {
        self::$callbacks[] = $call->args;
        self::$spent = true;
    }

    public static function dropShutdownFunctions(): void
    {
        self::$callbacks = [];
    }

    public static function runShutdownFunctions(): void
    {
        while ($args = array_shift(self::$callbacks)) {
            $callback = array_shift($args);
            if (is_array($callback) && !is_callable($callback)) {
                // It was registered from inside its class, where it may be private.
                $object = is_object($callback[0]) ? $callback[0] : null;
                $callback = (new \ReflectionMethod(...$callback))->getClosure($object);
            }
            $callback(...$args);
        }
    }

    /** Declaring a name again is fatal. Only an autoloader is sure not to try. */
    public static function isOver(): bool
    {
        return self::$spent
            || Engine::functionCount() !== self::$functions
            || (Engine::classCount() !== self::$classes && (self::$compiled || !self::$autoloaded));
    }
}
