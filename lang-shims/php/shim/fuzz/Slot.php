<?php

/**
 * Passes a value between PHP code and the engine's C structures, by way of a static property.
 */

declare(strict_types=1);

namespace NyxDyn;

use FFI;
use FFI\CData;

final class Slot
{
    private const DECLARATIONS = '
        typedef struct { intptr_t value; uint8_t type; uint8_t flags[3]; uint32_t spare; } zval;
        typedef union { intptr_t address; zval *zval; } pointer;
        int zend_update_static_property(intptr_t class_entry, const char *name, size_t size, intptr_t value);
        zval *zend_read_static_property(intptr_t class_entry, const char *name, size_t size, bool silent);';

    private const NULL = 1;
    private const INTEGER = 4;
    private const OBJECT = 8;
    private const REFERENCE = 10;
    private const REFERENCE_HEADER = 8;
    private const VALUE_AND_TYPE = 12;

    /** @var mixed */
    public static $value = null;

    private static FFI $zend;
    private static CData $pointer;
    private static int $class;

    public static function open(): void
    {
        self::$zend = FFI::cdef(self::DECLARATIONS);
        self::$pointer = self::$zend->new('pointer');
        self::$class = Engine::classAddress(self::class);
    }

    /** The number, string, array or object at an address, and otherwise null. */
    public static function read(int $address): mixed
    {
        self::$pointer->address = $address;
        $zval = self::$pointer->zval;
        if ($zval->type === self::REFERENCE) {
            return self::read($zval->value + self::REFERENCE_HEADER);
        }
        if ($zval->type <= self::INTEGER || $zval->type > self::OBJECT) {
            return $zval->type === self::INTEGER ? $zval->value : null;
        }
        self::$zend->zend_update_static_property(self::$class, 'value', 5, $address);
        [$value, self::$value] = [self::$value, null];
        return $value;
    }

    /** Gives up `$value` to a place that holds nothing yet. */
    public static function write(CData $place, mixed $value): void
    {
        self::$value = $value;
        $zval = self::$zend->zend_read_static_property(self::$class, 'value', 5, true);
        FFI::memcpy($place, $zval, self::VALUE_AND_TYPE);
        $zval->type = self::NULL;
        FFI::memset($zval->flags, 0, 3);
    }
}
