<?php

/**
 * The places where a function can take the input, and its arguments for one call.
 *
 * A place is a parameter, a field of one (options.host), the keys of one (filters.*), or a field
 * of the request that the function reads (_GET.name).
 */

declare(strict_types=1);

namespace NyxDyn;

use ReflectionFunctionAbstract;
use ReflectionParameter;

final class Signature
{
    private const REQUEST = ['_GET', '_POST', '_REQUEST', '_COOKIE'];
    private const MOST_VARIANTS = 8;

    /** @var array<string, ReflectionParameter> */
    private array $parameters = [];

    /** @var array<string, string> */
    private array $types = [];

    /** @var array<string, list<string>> */
    private array $fields = [];

    /** @var array<string, list<mixed>> Values to try after the likeliest. */
    private array $choices = [];

    /** @param array<string, mixed> $fixed */
    public function __construct(ReflectionFunctionAbstract $function, private array $fixed, private int $depth = 0)
    {
        $usage = new Usage($function);
        foreach ($function->getParameters() as $parameter) {
            $name = $parameter->name;
            $this->parameters[$name] = $parameter;
            $type = $this->types[$name] = Values::typeOf($parameter, $usage);
            $this->choices[$name] = Values::choices($parameter, $type, $usage);
            $this->fields[$name] = in_array($type, ['array', 'stdClass'], true)
                ? [...$usage->fields($name), ...($usage->walksKeys($name) ? ['*'] : [])]
                : [];
        }
        foreach (self::REQUEST as $name) {
            $this->fields[$name] = $usage->fields($name);
        }
    }

    /** @return list<string> Numbers and flags only if there is nothing else, to show that they are safe. */
    public function params(): array
    {
        $places = [];
        $others = [];
        foreach (array_diff_key($this->fields, $this->fixed) as $name => $fields) {
            $isWhole = isset($this->types[$name]) && (!$fields || in_array('*', $fields, true));
            if ($isWhole && Values::holdsText($this->types[$name])) {
                $places[] = $name;
            } elseif ($isWhole && !is_a($this->types[$name], \PDO::class, true)) {
                $others[] = $name;
            }
            $places = [...$places, ...array_map(fn (string $field) => "$name.$field", $fields)];
        }
        return $places ?: $others;
    }

    public function variants(): int
    {
        $open = array_diff_key($this->choices, $this->fixed);
        // The only parameter always holds the input.
        $count = count($this->params()) > 1 || count($open) > 1 ? array_sum(array_map('count', $open)) : 0;
        return min(self::MOST_VARIANTS, 1 + $count + (int) ($count > 1));
    }

    /**
     * Also fills the request's fields. A `$place` of `*` puts the input in every required parameter.
     *
     * @return array<mixed>
     */
    public function arguments(string $place, int $variant, string $input): array
    {
        [$taker, $field] = explode('.', $place, 2) + [1 => null];
        $chosen = $variant ? $this->choose($variant) : [];
        $args = [];
        foreach ($this->parameters as $name => $parameter) {
            $isFixed = array_key_exists($name, $this->fixed);
            $takes = $name === $taker || ($place === '*' && !$parameter->isOptional());
            if (!$isFixed && !$takes && !isset($chosen[$name]) && $parameter->isOptional()) {
                if ($parameter->isVariadic() || !$parameter->isDefaultValueAvailable()) {
                    break;
                }
                $value = $parameter->getDefaultValue();
            } elseif ($isFixed) {
                $value = Values::convert($this->fixed[$name], $this->types[$name]);
            } else {
                $value = $takes ? $this->make($name, $field, $input) : $chosen[$name] ?? $this->make($name, null, null);
            }
            foreach ($isFixed && $parameter->isVariadic() ? (array) $value : [$value] as $each) {
                // A reference suits both kinds of parameter.
                $args[] = &$each;
                unset($each);
            }
        }
        foreach (self::REQUEST as $name) {
            if ($this->fields[$name] && $this->depth === 0) {
                $given = $name === $taker ? $input : null;
                $GLOBALS[$name] = $this->fixed[$name] ?? $this->members($name, $field, $given);
            }
        }
        return $args;
    }

    /**
     * Each variant changes one parameter, and the last changes them all.
     *
     * @return array<string, mixed>
     */
    private function choose(int $variant): array
    {
        $open = array_filter(array_diff_key($this->choices, $this->fixed));
        foreach ($open as $name => $choices) {
            if ($variant <= count($choices)) {
                return [$name => $choices[$variant - 1]];
            }
            $variant -= count($choices);
        }
        return array_map(fn (array $choices) => $choices[0], $open);
    }

    private function make(string $name, ?string $field, ?string $input): mixed
    {
        if (!$this->fields[$name]) {
            return Values::make($this->parameters[$name], $this->types[$name], $input, $this->depth);
        }
        $members = $this->members($name, $field, $input);
        return $this->types[$name] === 'array'
            ? $members
            : json_decode(__nyx_json($members, JSON_INVALID_UTF8_SUBSTITUTE));
    }

    /** @return array<mixed> */
    private function members(string $name, ?string $field, ?string $input): array
    {
        $members = [];
        foreach (array_diff($this->fields[$name], ['*']) as $path) {
            self::put($members, explode('.', $path), $path === $field ? $input : null);
        }
        if ($field === '*' && $input !== null) {
            return [$input => Values::HARMLESS] + $members;
        }
        // A function that walks the keys gets one of our choosing.
        $isWalked = in_array('*', $this->fields[$name], true) && (!$members || $field === null);
        return $isWalked ? $members + ['name' => $input ?? Values::HARMLESS] : $members;
    }

    /**
     * @param array<mixed> $members
     * @param list<string> $path
     */
    private static function put(array &$members, array $path, ?string $input): void
    {
        $key = array_shift($path);
        if ($path) {
            $members[$key] = is_array($members[$key] ?? null) ? $members[$key] : [];
            self::put($members[$key], $path, $input);
        } else {
            $members[$key] = $input ?? $members[$key] ?? Values::harmlessText($key);
        }
    }
}
