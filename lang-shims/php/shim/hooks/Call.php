<?php

/**
 * A call that is about to reach a hooked function.
 */

declare(strict_types=1);

namespace NyxDyn;

use FFI\CData;
use Stringable;

final class Call
{
    /** @var list<mixed> In the order of the parameters, however the caller named them. */
    public array $args;
    public ?object $object;

    /**
     * @param list<array<string, mixed>> $trace Starts at the hooked function, or at the construct.
     * @param ?CData $first The first argument of the engine's C function.
     */
    public function __construct(public string $name, public array $trace, public ?CData $first)
    {
        $this->args = $trace[0]['args'] ?? [];
        $this->object = $trace[0]['object'] ?? null;
    }

    /** What PHP would take `$value` for where it wants a string; null if it would refuse. */
    public static function textOf(mixed $value): ?string
    {
        return is_scalar($value) || $value instanceof Stringable ? (string) $value : null;
    }

    /**
     * @param array<mixed> $values
     * @return list<string> The strings among them, and in the arrays among them.
     */
    public static function texts(array $values): array
    {
        $lists = array_map(fn (mixed $each) => is_array($each) ? array_values($each) : [$each], array_values($values));
        return array_values(array_filter(array_merge(...$lists), 'is_string'));
    }

    /** A negative index counts from the last argument. */
    public function text(int $index): ?string
    {
        return self::textOf($this->args[$index < 0 ? count($this->args) + $index : $index] ?? null);
    }

    /**
     * @param array<mixed> $args
     * @param array<string, mixed> $fields
     */
    public function record(array $args, array $fields = []): void
    {
        Recorder::write($this->name, $args, $this->trace, $fields);
    }
}
