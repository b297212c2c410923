<?php

/**
 * Values of a declared type that are harmless, or that carry the input.
 */

declare(strict_types=1);

namespace NyxDyn;

use BackedEnum;
use ReflectionClass;
use ReflectionParameter;
use Throwable;
use UnitEnum;

final class Values
{
    public const HARMLESS = '1';

    private const DEEPEST = 4;
    private const ALIASES = [
        'iterable' => 'array', 'object' => 'stdClass', 'Closure' => 'callable', 'false' => 'bool', 'true' => 'bool',
        'DateTimeInterface' => 'DateTimeImmutable', 'Throwable' => 'Exception', 'Stringable' => 'SplFileInfo',
    ];

    /** Text that suits a parameter's name. */
    private const BY_NAME = [
        '/dsn$/i' => 'sqlite::memory:',
        '/(table|column|field)(_?name)?$/i' => 'name',
        '/e?mail$/i' => 'user@example.test',
        '/url$/i' => 'http://example.test/',
    ];

    /** One type for the parameter: of a union, the one that best carries text. */
    public static function typeOf(ReflectionParameter $parameter, Usage $usage): string
    {
        $declared = $parameter->getType();
        $names = $declared === null ? ['mixed'] : preg_split('/[?|&()]/', "$declared", -1, PREG_SPLIT_NO_EMPTY);
        $type = current(array_intersect(['string', 'array'], $names)) ?: $names[0];
        if ($type === 'mixed') {
            $default = $parameter->isDefaultValueAvailable() ? $parameter->getDefaultValue() : null;
            $byDefault = is_array($default) || is_bool($default) ? get_debug_type($default) : null;
            $name = $parameter->name;
            $type = $parameter->isVariadic() ? null : $byDefault ?? $usage->documented($name) ?? $usage->type($name);
            $type ??= 'string';
        }
        return $type === 'self' ? (string) $parameter->getDeclaringClass()?->name : self::ALIASES[$type] ?? $type;
    }

    /** An object carries text if it is a mere value: a request or a name, but not a service. */
    public static function holdsText(string $type): bool
    {
        if (in_array($type, ['string', 'array', 'SplFileInfo'], true)) {
            return true;
        }
        if (interface_exists($type)) {
            return (bool) preg_match('/Request(Interface)?$/', $type);
        }
        $class = class_exists($type) ? new ReflectionClass($type) : null;
        if (!$class?->isUserDefined() || $class->isAbstract() || is_a($type, UnitEnum::class, true)) {
            return false;
        }
        $isValue = $class->getProperties(\ReflectionProperty::IS_PUBLIC) || $class->hasMethod('__toString');
        $getters = preg_grep('/^get/', $methods = get_class_methods($type));
        $isRecord = $getters && !preg_grep('/^(__|get|set|is|has|with)/', $methods, PREG_GREP_INVERT);
        return $isValue || $isRecord || preg_match('/(Request|Input|Form|Dto|Query|Params|Name|Data)$/i', $type);
    }

    /** @return list<mixed> */
    public static function choices(ReflectionParameter $parameter, string $type, Usage $usage): array
    {
        $default = $parameter->isDefaultValueAvailable() ? $parameter->getDefaultValue() : null;
        $isUnset = $parameter->isDefaultValueAvailable() && !$default;
        $choices = match (true) {
            $type === 'bool' => [!$default],
            $type === 'string' => $usage->choices($parameter->name) ?: ($isUnset ? [self::HARMLESS] : []),
            $type === 'int' => array_map('intval', array_filter($usage->choices($parameter->name), 'is_numeric')),
            is_a($type, UnitEnum::class, true) => array_slice($type::cases(), $default === null ? 1 : 0),
            default => [],
        };
        return array_values(array_filter($choices, fn (mixed $choice) => $choice !== $default));
    }

    /** A value from the manifest, as its parameter wants it. */
    public static function convert(mixed $value, string $type): mixed
    {
        return match (true) {
            is_scalar($value) && is_a($type, BackedEnum::class, true) => $type::from($value),
            is_array($value) && $type === 'stdClass' => (object) $value,
            is_array($value) && class_exists($type) => self::instance(new ReflectionClass($type), $value),
            default => $value,
        };
    }

    public static function harmlessText(string $name): string
    {
        foreach (self::BY_NAME as $pattern => $text) {
            if (preg_match($pattern, $name)) {
                return $text;
            }
        }
        return Files::$placeholder = self::HARMLESS;
    }

    /** With no `$input`, the value is harmless. */
    public static function make(ReflectionParameter $parameter, string $type, ?string $input, int $depth): mixed
    {
        $text = $input ?? ($type === 'string' ? self::harmlessText($parameter->name) : self::HARMLESS);
        $isOutput = $input === null && $parameter->isPassedByReference();
        return match ($type) {
            'string' => $text,
            'int' => (int) $text,
            'float' => (float) $text,
            'bool' => $input !== null,
            'null' => null,
            'array' => $isOutput ? [] : self::items($text),
            'callable' => static fn (mixed $first = null) => $first,
            'SplFileInfo' => new \SplFileInfo($text),
            'SplFileObject' => new \SplTempFileObject(),
            default => self::objectFor($parameter, $type, $input, $depth),
        };
    }

    /** @param array<string, mixed> $fixed Arguments of the constructor, by name. */
    public static function instance(ReflectionClass $class, array $fixed, ?string $input = null, int $depth = 0): object
    {
        static $signatures = [];
        if ($depth > self::DEEPEST) {
            return $class->newInstanceWithoutConstructor();
        }
        if (is_a($class->name, UnitEnum::class, true)) {
            return $class->name::cases()[0];
        }
        $class = self::concrete($class);
        $constructor = $class->getConstructor();
        if ($constructor === null || $constructor->isInternal() && !$constructor->getNumberOfRequiredParameters()) {
            return $class->newInstance();
        }
        if (isset(Scratch::PLACES[$constructor->class])) {
            return Scratch::open($class, $constructor->class);
        }
        $signature = $fixed
            ? new Signature($constructor, $fixed, $depth + 1)
            : $signatures[$class->name][$depth] ??= new Signature($constructor, [], $depth + 1);
        return self::construct($class, $signature->arguments($input === null ? '' : '*', 0, $input ?? ''));
    }

    /**
     * Works with a private constructor too.
     *
     * @param array<mixed> $args
     */
    public static function construct(ReflectionClass $class, array $args): object
    {
        $class = self::concrete($class);
        if ($class->isInstantiable()) {
            return $class->newInstanceArgs($args);
        }
        $object = $class->newInstanceWithoutConstructor();
        $class->getConstructor()?->getClosure($object)(...$args);
        return $object;
    }

    /** @return array<mixed> */
    private static function items(string $text): array
    {
        $decoded = str_starts_with($text, '{') ? json_decode($text, true) : null;
        return is_array($decoded) ? $decoded : [$text];
    }

    private static function objectFor(ReflectionParameter $parameter, string $type, ?string $input, int $depth): ?object
    {
        try {
            $class = new ReflectionClass($type);
            $input = self::holdsText($type) ? $input : null;
            $object = self::instance($class, [], $input, $depth);
        } catch (Throwable $error) {
            return $parameter->allowsNull() && $input === null ? null : throw $error;
        }
        foreach ($input === null || $class->getConstructor() ? [] : $class->getProperties() as $property) {
            $takesText = in_array((string) $property->getType(), ['', 'string', '?string', 'mixed'], true);
            if ($takesText && $property->isPublic() && !$property->isStatic()) {
                $property->setValue($object, $input);
            }
        }
        return $object;
    }

    /** For an interface, an abstract class or a trait: a class that is loaded, or else a stand-in. */
    private static function concrete(ReflectionClass $class): ReflectionClass
    {
        static $chosen = [];
        $isOpen = $class->isInterface() || $class->isAbstract() || $class->isTrait();
        return $isOpen ? $chosen[$class->name] ??= self::implementation($class) : $class;
    }

    private static function implementation(ReflectionClass $class): ReflectionClass
    {
        foreach (get_declared_classes() as $name) {
            $fits = is_subclass_of($name, $class->name) || isset(class_uses($name)[$class->name]);
            if ($fits && ($found = new ReflectionClass($name))->isInstantiable() && $found->isUserDefined()) {
                return $found;
            }
        }
        return StandIn::of($class);
    }
}
