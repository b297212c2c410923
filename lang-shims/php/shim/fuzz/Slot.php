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

    /** How many values' room a call's frame takes before its arguments. */
    private const FRAME_HEADER = 5;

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
        FFI::memcpy($place, self::own(), self::VALUE_AND_TYPE);
        self::disown();
    }

    /** Sets the variable that a built-in function's caller passed by reference. */
    public static function assign(CData $frame, int $position, mixed $value): void
    {
        $argument = self::$zend->cast('zval *', $frame) + (self::FRAME_HEADER + $position);
        if ($argument->type !== self::REFERENCE) {
            return;
        }
        FFI::memcpy(self::own(), $argument, self::VALUE_AND_TYPE);
        try {
            self::$value = $value;
        } finally {
            self::disown();
        }
    }

    private static function own(): CData
    {
        return self::$zend->zend_read_static_property(self::$class, 'value', 5, true);
    }

    /** Empties the property without releasing what it held. */
    private static function disown(): void
    {
        FFI::memcpy(self::own(), pack('qV', 0, self::NULL), self::VALUE_AND_TYPE);
    }
}
