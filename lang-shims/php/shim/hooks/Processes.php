<?php

/**
 * Shells and programs. Backticks compile to a call of shell_exec.
 */

declare(strict_types=1);

namespace NyxDyn;

final class Processes
{
    public const HOOKS = [
        ['command', 'system exec shell_exec passthru'],
        ['piped', 'popen proc_open'],
        ['replacement', 'pcntl_exec'],
        ['mail', 'mail mb_send_mail'],
        ['input', 'fwrite fputs'],
        ['fork', 'pcntl_fork'],
    ];

    private const LONGEST_INPUT = 65536;
    private const WITHOUT_WAITING = 1;

    /** The latest process with a pipe, and what has been written to pipes since it started. */
    private static ?Call $piped = null;
    private static string $written = '';

    /** @var ?callable(Call): bool In a campaign: counts a start, and says whether it is held back. */
    public static mixed $holder = null;

    /** @var array<string, true> The field that the latest start's records have if it was held. */
    private static array $held = [];

    private static bool $started = false;
    private static bool $mayRecord = false;

    public static function command(Call $call): void
    {
        self::start($call);
    }

    public static function piped(Call $call): void
    {
        self::start($call);
        // The arguments of callers must not outlive them: their destructors would run late.
        $trace = array_map(fn (array $frame) => ['args' => [], 'object' => null] + $frame, $call->trace);
        $trace[0]['args'] = array_slice($call->args, 0, 1);
        self::$piped = new Call($call->name, $trace, null);
        self::$written = '';
        $call->name = 'proc_open/file';
        foreach (array_filter((array) ($call->args[1] ?? []), 'is_array') as $descriptor) {
            Files::record($call, ($descriptor[0] ?? '') === 'file' ? [Call::textOf($descriptor[1] ?? null)] : []);
        }
    }

    public static function replacement(Call $call): void
    {
        $words = [$call->args[0] ?? null, ...array_values((array) ($call->args[1] ?? []))];
        // Unlike the others, it may take a word with a NUL, and end it there.
        $call->args[0] = array_map(fn ($word) => is_string($word) ? explode("\0", $word)[0] : $word, $words);
        self::start($call);
    }

    /** PHP appends the fifth argument to sendmail's command line, through escapeshellcmd. */
    public static function mail(Call $call): void
    {
        $options = $call->text(4);
        $held = self::hold($call);
        if ($options && !str_contains($options, "\0") && !ini_get('mail.force_extra_parameters')) {
            $call->record([ini_get('sendmail_path') . ' ' . escapeshellcmd($options)], $held);
        }
    }

    public static function input(Call $call): void
    {
        $stream = $call->args[0] ?? null;
        if (!self::$piped || !is_resource($stream)) {
            return;
        }
        $about = get_resource_type($stream) === 'stream' ? stream_get_meta_data($stream) : null;
        $pipe = self::$held ? '/dev/null' : null;
        if ($about && $about['stream_type'] === 'STDIO' && ($about['uri'] ?? null) === $pipe) {
            self::$written = (strlen(self::$written) > self::LONGEST_INPUT ? '' : self::$written) . $call->text(1);
            if (Recorder::isMarked(self::$written)) {
                self::record(self::$piped, ['stdin' => __nyx_argument(self::$written)]);
            }
        }
    }

    public static function fork(): void
    {
        self::$mayRecord = true;
    }

    /** Waits for the children that may still write records. False if some outlast `$seconds`. */
    public static function settle(float $seconds): bool
    {
        $waiting = self::$mayRecord;
        if (self::$started) {
            putenv('NYX_PHP_RUN');
        }
        self::$piped = null;
        self::$started = self::$mayRecord = false;
        $deadline = $waiting ? microtime(true) + $seconds : 0;
        while ($waiting && Native::$c->waitpid(-1, null, self::WITHOUT_WAITING) >= 0) {
            if (microtime(true) > $deadline) {
                return false;
            }
            usleep(500);
        }
        return true;
    }

    private static function start(Call $call): void
    {
        $words = self::words($call);
        // PHP refuses an empty command.
        self::$held = $words && $words !== [''] ? self::hold($call) : [];
        self::record($call, []);
    }

    /** @return array<string, true> */
    private static function hold(Call $call): array
    {
        return self::$holder && (self::$holder)($call) ? ['held' => true] : [];
    }

    /** @return list<string> The command or its arguments, or nothing if PHP will refuse them. */
    private static function words(Call $call): array
    {
        $command = $call->args[0] ?? null;
        $words = array_map([Call::class, 'textOf'], self::isList($call) ? array_values($command) : [$command]);
        return in_array(null, $words, true) || str_contains(implode($words), "\0") ? [] : $words;
    }

    private static function isList(Call $call): bool
    {
        return is_array($call->args[0] ?? null) && in_array($call->name, ['proc_open', 'pcntl_exec'], true);
    }

    /** @param array<string, mixed> $fields */
    private static function record(Call $call, array $fields): void
    {
        $words = self::words($call);
        if ($words) {
            $call->record($words, ['kind' => self::isList($call) ? 'argv' : 'shell'] + $fields + self::$held);
        }
        if ($words && !self::$held) {
            self::$mayRecord = self::$mayRecord || preg_match('~(^|[\s/\'"])php[\d.]*\b~', implode(' ', $words));
            self::tellChildren();
        }
    }

    private static function tellChildren(): void
    {
        $shim = dirname(__DIR__, 2);
        $folders = (string) getenv('PHP_INI_SCAN_DIR');
        if (!str_contains($folders, $shim)) {
            // An empty entry stands for the folder that PHP reads by default.
            putenv("PHP_INI_SCAN_DIR=$folders:$shim/ini");
            putenv("NYX_PHP_SHIM=$shim");
        }
        putenv('NYX_PHP_RUN=' . __nyx_json([Recorder::$id, Recorder::$marker]));
        self::$started = true;
    }
}
