<?php

/**
 * The in-memory database that a target gets for a PDO or SQLite3 parameter. Its schema is not
 * known, so it gains each table and column that a statement names, just before that runs.
 */

declare(strict_types=1);

namespace NyxDyn;

use Exception;
use PDO;
use ReflectionClass;
use ReflectionMethod;
use SQLite3;
use WeakMap;

final class Scratch
{
    public const PLACES = [PDO::class => 'sqlite::memory:', SQLite3::class => ':memory:'];

    private const MOST_CHANGES = 40;

    /** @param string $driver The key of PLACES that `$class` is or extends. */
    public static function open(ReflectionClass $class, string $driver): object
    {
        $database = $class->newInstance(self::PLACES[$driver]);
        $tables = [];
        Sql::$preparers ??= new WeakMap();
        Sql::$preparers[$database] = static function (object $on, string $statement) use ($driver, &$tables): void {
            for ($round = 0; $round < self::MOST_CHANGES; $round++) {
                $changes = self::changes(self::attempt($driver, $on, 'prepare', $statement), $tables);
                if (!array_filter($changes, fn (string $each) => self::attempt($driver, $on, 'exec', $each) === '')) {
                    return;
                }
            }
        };
        return $database;
    }

    /**
     * @param list<string> $tables Those made so far.
     * @return list<string> Statements that may mend the error.
     */
    private static function changes(string $error, array &$tables): array
    {
        if (Recorder::isMarked($error)) {
            return [];
        }
        if (preg_match('/no such table: (\w+)$/', $error, $missing)) {
            $tables[] = $missing[1];
            return ["CREATE TABLE \"$missing[1]\" (id)"];
        }
        if (preg_match('/(?:no such column:|has no column named) (?:\w+\.)?(\w+)$/', $error, $missing)) {
            return array_map(fn (string $table) => "ALTER TABLE \"$table\" ADD \"$missing[1]\"", $tables);
        }
        return [];
    }

    /** Gives the error, or nothing. The driver's own method is used, as a subclass may do more. */
    private static function attempt(string $driver, object $database, string $method, string $statement): string
    {
        set_error_handler(fn () => true);
        try {
            if ((new ReflectionMethod($driver, $method))->invoke($database, $statement) !== false) {
                return '';
            }
            return $database instanceof PDO ? (string) $database->errorInfo()[2] : $database->lastErrorMsg();
        } catch (Exception | \ValueError $error) {
            return $error->getMessage();
        } finally {
            restore_error_handler();
        }
    }
}
