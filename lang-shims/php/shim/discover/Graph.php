<?php

/**
 * Which unit may call which. Calls are matched by name, so there are too many edges rather than too few.
 */

declare(strict_types=1);

namespace NyxDyn;

final class Graph
{
    /** @var array<int, list<int>> */
    private array $callers = [];

    /** @var array<int, list<int>> */
    private array $callees = [];

    /** @var array<string, list<int>> Units by the keys of `Unit::$calls`. */
    private array $named = [];

    /** @var array<string, list<int>> The units that are whole files, by base name. */
    private array $scripts = [];

    /** @var array<string, string> Each class's parent, or nothing. */
    private array $classes = ['' => ''];

    /** @var array<int, true> Scripts that another unit includes. */
    public array $included = [];

    /** @var array<string, array<int, Unit>> The first of each file is its script. */
    public array $byFile = [];

    /** @var list<int> The units that call a sink themselves, once `reasons` has run. */
    public array $sinking = [];

    /** @param list<Unit> $units */
    public function __construct(public array $units)
    {
        foreach ($units as $index => $unit) {
            [$class, $name] = [strtolower($unit->class), strtolower($unit->name)];
            $this->classes += $unit->classes;
            $this->byFile[$unit->file][$index] = $unit;
            if ($unit->isScript()) {
                $this->scripts[basename($unit->file)][] = $index;
                continue;
            }
            foreach ($class === '' ? [$name] : ["$class::$name", "::$name"] as $key) {
                $this->named[$key][] = $index;
            }
        }
        foreach ($units as $index => $unit) {
            $this->callees[$index] = array_values(array_unique($this->targetsOf($unit)));
            foreach ($this->callees[$index] as $callee) {
                $this->callers[$callee][] = $index;
            }
        }
    }

    /** Whether a class's constructor, which may be inherited, can have parameters. */
    public function mayTakeArguments(string $class): bool
    {
        $maker = $this->makerOf(strtolower($class));
        $takes = fn (int $index) => $this->units[$index]->parameters;
        return !isset($this->classes[$maker]) || array_filter($this->named["$maker::__construct"] ?? [], $takes);
    }

    /**
     * @param list<int> $starts
     * @return array<int, int> The starts and all that may call them, nearest first, each with the start it leads to.
     */
    public function above(array $starts): array
    {
        return self::spread($starts, $this->callers);
    }

    /**
     * @param list<int> $starts
     * @return array<int, int> The starts and all that they may call.
     */
    public function below(array $starts): array
    {
        return self::spread($starts, $this->callees);
    }

    /** @return array<int, string> For each unit that may reach a sink, a few words on how. */
    public function reasons(): array
    {
        $sinks = self::sinks();
        $builtIn = self::builtInMethods();
        $sure = $doubtful = [];
        foreach ($this->units as $index => $unit) {
            $sink = $unit->construct ?? current(array_intersect_key($sinks, $unit->mentions));
            $unknown = null;
            foreach ($unit->calls as $key => $written) {
                $method = strstr($key, '::');
                $isOwn = $method && isset($this->named[$key]) && $method !== $key;
                $sink = $sink ?: $sinks[$key] ?? ($method && !$isOwn ? $sinks[$method] ?? null : null);
                $unknown ??= $this->isForeign($key, $builtIn) ? ltrim($written, ':') : null;
            }
            if ($sink) {
                $sure[$index] = "reaches $sink";
            } elseif ($unknown !== null || $unit->callsVariable) {
                $doubtful[$index] = 'may reach a sink through ' . ($unknown ?? 'a computed call');
            }
        }
        $this->sinking = array_keys($sure);
        $reasons = [];
        foreach ([$sure, $doubtful] as $starts) {
            $reasons += array_map(fn (int $start) => $starts[$start], $this->above(array_keys($starts)));
        }
        return $reasons;
    }

    /** @return array<string, list<string>> The strings that a unit gives to packages, by the name that it calls. */
    public function givenToPackages(Unit $unit): array
    {
        $given = [];
        foreach (array_keys($unit->calls) as $key) {
            $bare = substr((string) strrchr(":$key", ':'), 1);
            if (isset($unit->arguments[$bare]) && ($this->isForeign($key, []) || str_starts_with($key, '::'))) {
                $given[$bare] = $unit->arguments[$bare];
            }
        }
        return $given;
    }

    /** @return list<string> A class and its ancestors, in lower case. */
    public function lineage(string $class): array
    {
        for ($found = [], $class = strtolower($class); $class !== '' && !in_array($class, $found, true);) {
            $found[] = $class;
            $class = $this->classes[$class] ?? '';
        }
        return $found;
    }

    /** @return list<int> */
    private function targetsOf(Unit $unit): array
    {
        $found = [];
        foreach (array_keys($unit->calls) as $key) {
            $found[] = $this->resolve($key, $unit);
        }
        foreach (array_keys($unit->mentions) as $name) {
            array_push($found, $this->named[$name] ?? [], $this->named[strtolower("$unit->class::$name")] ?? []);
        }
        foreach ($unit->includes as $fixed) {
            $scripts = $this->scriptsNamed($fixed, $unit);
            $this->included += array_fill_keys($scripts, true);
            $found[] = $scripts;
        }
        // What a method stores may be used when its object ends.
        $found[] = $unit->isStatic ? [] : $this->named[strtolower("$unit->class::__destruct")] ?? [];
        return array_merge(...$found);
    }

    /** @return list<int> */
    private function resolve(string $key, Unit $caller): array
    {
        [$class, $name] = explode('::', $key) + [1 => null];
        $exact = $this->named[$key] ?? [];
        if ($name === null || $class === '') {
            return $exact;
        }
        if ($name === '__construct') {
            return $this->named[$this->makerOf($class) . '::__construct'] ?? [];
        }
        // A subclass may override a method of the caller's own class.
        return $exact && $class !== strtolower($caller->class) ? $exact : $this->named["::$name"] ?? [];
    }

    /** The nearest of a class and its ancestors that has a constructor, or is not in the project. */
    private function makerOf(string $class): string
    {
        // Classes of two namespaces may share a name, and so seem to extend themselves.
        for ($seen = []; !isset($seen[$class]) && !isset($this->named["$class::__construct"]);) {
            $seen[$class] = true;
            $class = ($this->classes[$class] ?? '') ?: $class;
        }
        return $class;
    }

    /** @return list<int> */
    private function scriptsNamed(string $fixed, Unit $from): array
    {
        $ending = '/' . preg_replace('~^(\.{0,2}/)+~', '', $fixed);
        $fits = array_filter(
            $this->scripts[basename($fixed)] ?? [],
            fn (int $index) => str_ends_with("/{$this->units[$index]->file}", $ending)
        );
        $beside = dirname("./$from->file") . '/' . ltrim($fixed, '/');
        $near = array_filter($fits, fn (int $index) => "./{$this->units[$index]->file}" === $beside);
        return array_values($near ?: $fits);
    }

    /**
     * Whether a call leads out of both the project and PHP, so into a package.
     *
     * @param array<string, true> $builtIn
     */
    private function isForeign(string $key, array $builtIn): bool
    {
        [$class, $name] = explode('::', $key) + [1 => null];
        return match (true) {
            isset($this->named[$key]) => false,
            $name === null => !function_exists($key),
            $name === '__construct' && preg_match('/(exception|error)$/', $class) => false,
            !isset($this->classes[$class]) => !class_exists($class, false),
            default => $name !== '__construct' && !isset($this->named["::$name"]) && !isset($builtIn[$name]),
        };
    }

    /**
     * @param list<int> $starts
     * @param array<int, list<int>> $edges
     * @return array<int, int>
     */
    private static function spread(array $starts, array $edges): array
    {
        $found = array_combine($starts, $starts);
        for ($next = 0; $next < count($starts); $next++) {
            foreach ($edges[$starts[$next]] ?? [] as $index) {
                if (!isset($found[$index])) {
                    $found[$index] = $found[$starts[$next]];
                    $starts[] = $index;
                }
            }
        }
        return $found;
    }

    /** @return array<string, string> The sinks' names, by the keys of the calls that may mean them. */
    private static function sinks(): array
    {
        $sinks = ['__nyx_probe' => '__nyx_probe'];
        foreach (json_decode((string) file_get_contents(dirname(__DIR__, 2) . '/sinks.json'), true) as $name => $row) {
            $method = (string) strstr(strtolower($name), '::');
            if ($row['kind'] !== 'exists') {
                $sinks[$method === '' || $method === '::__construct' ? strtolower($name) : $method] ??= $name;
            }
        }
        return $sinks;
    }

    /** @return array<string, true> Those that a package's class is unlikely to share. */
    private static function builtInMethods(): array
    {
        $classes = ['Exception', 'DateTime', 'PDO', 'PDOStatement', 'SplFileInfo', 'ArrayIterator', 'SplStack'];
        $methods = array_map('get_class_methods', array_filter($classes, 'class_exists'));
        return array_fill_keys(array_map('strtolower', array_merge(...$methods)), true);
    }
}
