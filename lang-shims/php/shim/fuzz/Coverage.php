<?php

/**
 * Has the engine compile each file with counters in it, and reads them after each input.
 *
 * A file is often first loaded by a copy of the process that soon ends. So regions and their rewritten
 * sources are kept in a log that all copies share: the counters keep their places, and no work is repeated.
 */

declare(strict_types=1);

namespace NyxDyn;

use CompileError;
use FFI;
use FFI\CData;
use Throwable;

final class Coverage
{
    /** A file handle has had this layout since PHP 8.0, but for the type of its name. */
    private const DECLARATIONS = '
        typedef struct { char stream[40]; void *name; void *opened; char flags[8]; char *bytes; size_t size; } handle;
        int zend_stream_fixup(handle *file, char **bytes, size_t *size);
        char *_ecalloc(size_t count, size_t size);
        void _efree(void *memory);';

    /** The scanner reads this far past the end. */
    private const PADDING = 32;
    private const LONGEST_FILE = 1 << 20;
    private const LOG_BYTES = 128 << 20;

    /** @var list<int> Without a declared type, which the engine would check at each edge. */
    public static $hits = [];

    /** @var list<int> The counters that are not 0. */
    private static array $touched = [];
    private static string $zeros = '';

    /** @var list<array{string, int}> */
    private static array $regions = [];

    /** @var array<string, array{int, int, int}> By file: its checksum, and where its new source is in the log. */
    private static array $files = [];

    private static FFI $zend;
    private static CData $log;
    private static CData $shared;
    private static int $read = 0;
    private static int $started;
    private static string $project;

    public static function install(string $project): void
    {
        self::$zend = FFI::cdef(self::DECLARATIONS);
        self::$log = Native::sharedBytes(self::LOG_BYTES);
        self::$shared = Native::shared('long used; long announced;');
        self::$started = time();
        self::$project = (realpath($project) ?: $project) . '/';
        Engine::beforePointer('zend_compile_file', 0);
        Engine::install([self::class, 'compiling']);
    }

    /** Called by counted code, the first time that an input takes an edge. */
    public static function first(int $counter): bool
    {
        self::$touched[] = $counter;
        return true;
    }

    /** The counters, which then start from 0 again. */
    public static function take(): string
    {
        $bytes = self::$zeros;
        $hits = &self::$hits;
        foreach (self::$touched as $counter) {
            $bytes[$counter] = $hits[$counter] > 255 ? "\xff" : \chr($hits[$counter]);
            $hits[$counter] = 0;
        }
        self::$touched = [];
        return $bytes;
    }

    /** @return list<array{string, int}> Those that the runner has not been told of. */
    public static function newRegions(): array
    {
        $announced = self::$shared->announced;
        if ($announced === \count(self::$regions)) {
            return [];
        }
        self::$shared->announced = count(self::$regions);
        return array_slice(self::$regions, $announced);
    }

    /** Takes in what has been added to the log. */
    public static function catchUp(): void
    {
        while (self::$read < self::$shared->used) {
            [1 => $count, 2 => $sum, 3 => $nameSize, 4 => $size] = unpack('V4', self::logged(self::$read, 16));
            $file = self::logged(self::$read + 16, $nameSize);
            self::$files[$file] = [$sum, self::$read + 16 + $nameSize, $size];
            self::$read += 16 + $nameSize + $size;
            if ($count) {
                self::$regions[] = [self::nameOf($file), $count];
                array_push(self::$hits, ...array_fill(0, $count, 0));
                self::$zeros .= str_repeat("\0", $count);
            }
        }
    }

    /** Called by the engine. Nothing may be thrown from here. */
    public static function compiling(CData $handle): void
    {
        $caller = debug_backtrace(DEBUG_BACKTRACE_IGNORE_ARGS, 1)[0]['file'] ?? null;
        $includePath = (string) get_include_path();
        $limit = (string) ini_set('memory_limit', '-1');
        set_error_handler(fn () => true);
        try {
            // The engine's last resort for a relative name is the folder of the running code, which is now this one.
            ini_set('include_path', $includePath . ($caller ? PATH_SEPARATOR . dirname($caller) : ''));
            Hooks::unobserved(fn () => self::replace(self::$zend->cast('handle *', $handle)));
        } catch (Throwable $error) {
            Gaps::add('unobserved', 'edges', 'the edges of a file do not guide the campaign: ' . $error::class);
        }
        ini_set('include_path', $includePath);
        ini_set('memory_limit', $limit);
        restore_error_handler();
    }

    private static function replace(CData $handle): void
    {
        $name = $handle->opened === null ? Engine::path($handle->name) : Engine::text($handle->opened);
        $file = str_contains($name, '://') || str_contains($name, "\0") ? false : stream_resolve_include_path($name);
        if (!$file || !self::isCounted($file)) {
            return;
        }
        [$bytes, $size] = [self::$zend->new('char *[1]'), self::$zend->new('size_t[1]')];
        if (self::$zend->zend_stream_fixup($handle, $bytes, $size) !== 0 || $size[0] !== $handle->size || !$size[0]) {
            return;
        }
        $source = FFI::string($handle->bytes, $handle->size);
        isset(self::$files[$file]) || self::add($file, $source);
        [$sum, $at, $length] = self::$files[$file] ?? [null, 0, 0];
        if ($length && $sum === crc32($source)) {
            self::$zend->_efree($handle->bytes);
            $handle->bytes = self::$zend->_ecalloc(1, $length + self::PADDING);
            $handle->size = $length;
            FFI::memcpy($handle->bytes, self::$log + $at, $length);
        }
    }

    /** Files that the target writes may be without number, and differ for each input. */
    private static function isCounted(string $file): bool
    {
        if (isset(self::$files[$file])) {
            return is_readable($file);
        }
        $isFit = !Recorder::inChild() && Scope::holds($file) && is_file($file)
            && is_readable($file)
            && (!Recorder::$on || filemtime($file) <= self::$started || filemtime($file) > time());
        if ($isFit && filesize($file) > self::LONGEST_FILE) {
            // Generated tables, such as a class map, are the usual files of that size.
            Recorder::$limitations['The edges of ' . self::nameOf($file) . ', over 1 MiB, are not counted.'] = true;
            $isFit = false;
        }
        clearstatcache();
        return $isFit;
    }

    private static function add(string $file, string $source): void
    {
        try {
            $rewriter = new Rewriter($source, count(self::$hits));
        } catch (CompileError) {
            return; // The engine is about to say so itself.
        }
        $counted = $rewriter->count ? $rewriter->result() : '';
        $entry = pack('V4', $rewriter->count, crc32($source), strlen($file), strlen($counted)) . $file . $counted;
        if (self::$read + strlen($entry) > self::LOG_BYTES) {
            $remedy = 'Run the campaign on a smaller part of the project.';
            Gaps::add('limit', 'counted code', 'there is too much PHP code to count all of its edges', $remedy);
            return;
        }
        FFI::memcpy(self::$log + self::$read, $entry, strlen($entry));
        self::$shared->used = self::$read + strlen($entry);
        self::catchUp();
    }

    private static function logged(int $at, int $size): string
    {
        return FFI::string(self::$log + $at, $size);
    }

    private static function nameOf(string $file): string
    {
        return str_starts_with($file, self::$project)
            ? substr($file, strlen(self::$project))
            : ltrim(strstr($file, '/vendor/') ?: $file, '/');
    }
}
