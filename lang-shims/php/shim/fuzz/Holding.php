<?php

/**
 * Keeps an input from starting more processes than it may.
 *
 * Each function that starts one is reached through a word of memory. To hold a call, its listener aims that
 * word at a stand-in, which gives the result and aims it back.
 */

declare(strict_types=1);

namespace NyxDyn;

use FFI\CData;

final class Holding
{
    /** Each has the result of a command that prints nothing, and the position of its status. */
    private const RESULTS = [
        'system' => ['', 1], 'exec' => ['', 2], 'passthru' => [null, 1], 'shell_exec' => [null, null],
        'mail' => [true, null], 'mb_send_mail' => [true, null], 'popen' => [null, null],
        'proc_open' => [false, null], 'pcntl_exec' => [false, null],
    ];

    /** How many more processes the input may start. */
    public static int $starts = PHP_INT_MAX;

    /** @var array<string, ?CData> */
    private static array $words = [];

    /** It owns its type, which the callback needs for as long as it may be called. */
    private static CData $standIn;

    /** @var array{CData, int, mixed} The word of the call that is being held, what it was, and the result. */
    private static array $held;

    /** Must come before the hooks, so that they stand in front. */
    public static function install(): void
    {
        self::$standIn = Native::$c->new('union { void (*call)(void *frame, void *result); intptr_t address; }');
        self::$standIn->call = [self::class, 'answer'];
        foreach (array_keys(self::RESULTS) as $function) {
            self::$words[$function] = Engine::reroute($function);
        }
    }

    /** Counts a call that would start a process, and says whether it is held. */
    public static function holds(Call $call): bool
    {
        if (self::$starts-- > 0) {
            return false;
        }
        [$result, $status] = self::RESULTS[$call->name];
        if ($status !== null && array_key_exists($status, $call->args)) {
            Slot::assign($call->first, $status, 0);
        }
        if ($call->name === 'exec' && array_key_exists(1, $call->args) && !is_array($call->args[1])) {
            Slot::assign($call->first, 1, []);
        }
        if ($call->name === 'popen') {
            $result = fopen('/dev/null', str_contains((string) $call->text(1), 'w') ? 'w' : 'r');
        }
        $word = self::$words[$call->name];
        self::$held = [$word, $word[0], $result];
        $word[0] = self::$standIn->address;
        return true;
    }

    /** Called by the engine, in place of the function. */
    public static function answer(CData $frame, CData $result): void
    {
        [$word, $real, $value] = self::$held;
        $word[0] = $real;
        self::$held[2] = null;
        Slot::write($result, $value);
    }
}
