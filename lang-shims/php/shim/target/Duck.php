<?php

/**
 * Stands for an object of which only the calls made on it are known, such as a request or a logger.
 */

declare(strict_types=1);

namespace NyxDyn;

final class Duck
{
    /** Names of the parameters and types whose getters give the input. */
    public const CARRIER = '/(^req|request|input|form|message|event|upload|file|user|item|entry|job)(interface)?$/i';

    private const GIVES_ALL = '/(params|parameters|^all|parsedbody|array|json|data|headers|cookies)$/i';

    /** @param list<string> $nyxKeys The subscripts that the function uses. */
    public function __construct(private string $nyxText, private array $nyxKeys)
    {
    }

    /** @param list<mixed> $args */
    public function __call(string $name, array $args): mixed
    {
        Swallowed::note($name, $args);
        return $this->nyxAnswer(!$args && preg_match(self::GIVES_ALL, $name));
    }

    public function __get(string $name): mixed
    {
        return preg_match('/^(query|request|headers|cookies|attributes)$/', $name) ? $this : $this->nyxText;
    }

    public function __isset(string $name): bool
    {
        return true;
    }

    public function __toString(): string
    {
        return $this->nyxText;
    }

    /** @return string|array<string, string> */
    public function nyxAnswer(bool $isArray): string|array
    {
        return $isArray ? array_fill_keys($this->nyxKeys ?: ['name'], $this->nyxText) : $this->nyxText;
    }
}
