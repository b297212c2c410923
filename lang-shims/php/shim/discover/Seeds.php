<?php

/**
 * Valid inputs for a function, from its callers, its doc comment, its defaults and its own checks.
 */

declare(strict_types=1);

namespace NyxDyn;

final class Seeds
{
    private const MOST = 4;
    private const LONGEST = 200;
    private const QUOTED = '/(?<!\w)(?|"([^"\n]+)"|\'([^\'\n]+)\'|`([^`\n$(]+)`)(?!\w|\s*=>)/';
    private const EXAMPLE = '/\b(?:e\.g\.|for example|such as|example:),?\s+([^\s"\'`$(]*[\d\/.@:_=-][^\s,;)]*\w)/i';

    /** @var array<string, list<string>> */
    private array $given = [];

    /** @param list<Unit> $callers The best first. */
    public function __construct(array $callers)
    {
        foreach ($callers as $caller) {
            foreach ($caller->arguments as $name => $literals) {
                $this->given[$name] ??= [];
                array_push($this->given[$name], ...$literals);
            }
        }
    }

    /** @return list<string> */
    public function of(Unit $unit): array
    {
        $goesToClass = $unit->name === '__construct' || (!$unit->parameters && $unit->class !== '');
        $given = $this->given[strtolower($goesToClass ? $unit->class : $unit->name)] ?? [];
        preg_match_all(self::QUOTED, $unit->doc, $quoted);
        preg_match_all(self::EXAMPLE, $unit->doc, $examples);
        $documented = [...$quoted[1], ...$examples[1]];
        // Each source gets its turn, however many tests there are.
        $all = array_merge(...array_map(null, $given, $documented, $unit->defaults, self::shaped($unit)));
        return array_slice(array_values(array_unique(array_filter($all, [self::class, 'isFit']))), 0, self::MOST);
    }

    /** @return list<string> Text that has the start, the separator and the end that the function asks for. */
    private static function shaped(Unit $unit): array
    {
        $asked = fn (string $test) => array_slice($unit->arguments[$test] ?? [''], 0, 2);
        $middle = implode($asked('explode')[0], $asked('explode')[0] === '' ? ['name'] : ['name', 'value']);
        $shapes = [];
        foreach ($asked('str_starts_with') as $start) {
            foreach ($asked('str_ends_with') as $end) {
                $shapes[] = $start . $middle . $end;
            }
        }
        return array_values(array_diff($shapes, ['name']));
    }

    private static function isFit(?string $text): bool
    {
        return $text !== null && strlen($text) <= self::LONGEST && preg_match('/\w/u', $text);
    }
}
