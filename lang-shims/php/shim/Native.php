<?php

/**
 * The C library, through FFI. PHP's own streams would be visible to the target, and pcntl and
 * posix are not installed everywhere.
 */

declare(strict_types=1);

namespace NyxDyn;

use FFI;
use FFI\CData;
use RuntimeException;

final class Native
{
    private const DECLARATIONS = '
        int open(const char *path, int flags);
        int close(int fd);
        int fcntl(int fd, int command, long argument);
        long read(int fd, char *into, size_t size);
        long write(int fd, const char *bytes, size_t size);
        int *__errno_location(void);
        void *mmap(void *at, size_t size, int protection, int flags, int fd, long offset);
        int mprotect(void *at, size_t size, int protection);
        int fork(void);
        int waitpid(int pid, int *status, int options);
        void _exit(int status);';

    private const EINTR = 4;
    private const F_DUPFD_CLOEXEC = 1030;
    private const FIRST_PRIVATE_DESCRIPTOR = 200;
    private const READ_WRITE = 3;
    private const READ_EXECUTE = 5;
    private const ANONYMOUS_SHARED = 0x21;
    private const ANONYMOUS_PRIVATE = 0x22;
    private const NO_RESERVE = 0x4000;

    public static FFI $c;

    public static function open(): void
    {
        self::$c = FFI::cdef(self::DECLARATIONS);
    }

    /** Moves a descriptor out of the target's way, and keeps it from the programs that it runs. */
    public static function hide(int $descriptor): int
    {
        $moved = self::$c->fcntl($descriptor, self::F_DUPFD_CLOEXEC, self::FIRST_PRIVATE_DESCRIPTOR);
        self::$c->close($descriptor);
        return $moved;
    }

    /** Whether the system call that just failed was only cut short by a signal. */
    public static function interrupted(): bool
    {
        return self::$c->__errno_location()[0] === self::EINTR;
    }

    /** A zeroed structure, no larger than a page, that stays shared across a fork. */
    public static function shared(string $fields): CData
    {
        $page = self::$c->mmap(null, 4096, self::READ_WRITE, self::ANONYMOUS_SHARED, -1, 0);
        return self::$c->cast("struct { $fields } *", $page);
    }

    /** Zeroed bytes that stay shared across a fork, and take memory only once they are written. */
    public static function sharedBytes(int $size): CData
    {
        $bytes = self::$c->mmap(null, $size, self::READ_WRITE, self::ANONYMOUS_SHARED | self::NO_RESERVE, -1, 0);
        $holder = self::$c->new('union { void *pointer; intptr_t address; }');
        $holder->pointer = $bytes;
        return $holder->address === -1
            ? throw new RuntimeException("this system does not let PHP map $size bytes")
            : self::$c->cast('char *', $bytes);
    }

    /** Puts machine code in memory for good, and gives its address. */
    public static function executable(string $code): int
    {
        $memory = self::$c->mmap(null, strlen($code), self::READ_WRITE, self::ANONYMOUS_PRIVATE, -1, 0);
        FFI::memcpy($memory, $code, strlen($code));
        if (self::$c->mprotect($memory, strlen($code), self::READ_EXECUTE) !== 0) {
            throw new RuntimeException('this system does not let PHP make memory executable');
        }
        $holder = self::$c->new('union { void *pointer; intptr_t address; }');
        $holder->pointer = $memory;
        return $holder->address;
    }
}
