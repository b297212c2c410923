<?php

/**
 * Answers `discover`, from the sources alone.
 */

declare(strict_types=1);

namespace NyxDyn;

use CompileError;

final class Discovery
{
    private const LONGEST_FILE = 2 << 20;
    private const NEAREST_CALLERS = 3;
    private const CALLED_BY_PHP = '/^__(?!construct$|invoke$|tostring$|get$)/i';

    private string $project;
    private float $deadline;
    private Graph $graph;
    private Pages $pages;
    private Seeds $seeds;
    private Handlers $handlers;

    /** @var list<string> */
    private array $programs;

    /** @var list<string> */
    private array $notes = [];

    /** @var list<array<string, mixed>> */
    private array $missed = [];

    /** @var array<int, int> The units that the pages may run. */
    private array $served;

    /** @param array<string, mixed> $request */
    public function __construct(private array $request)
    {
        ini_set('memory_limit', '-1');
        $this->project = $request['project'];
        $this->deadline = microtime(true) + ($request['timeout_ms'] ?? 60000) / 1000 * 0.6;
        $this->programs = $this->programs();
        $own = array_unique([...$request['files'] ?? [], ...$this->programs]);
        $packaged = array_merge(...array_map([$this, 'filesOf'], $request['modules'] ?? []));
        $this->graph = new Graph($this->read([...$own, ...$packaged]));
        $this->pages = new Pages($this->graph, [...$this->programs, ...$packaged]);
        $this->served = $this->graph->below(array_merge(...array_values($this->pages->sites)));
        $this->handlers = new Handlers($this->graph);
        $missed = $this->missed;
        $this->seeds = new Seeds([...$this->read($request['tests'] ?? []), ...$this->graph->units]);
        $this->missed = $missed;
    }

    /** @return array<string, mixed> */
    public function answer(): array
    {
        $targets = isset($this->request['places']) ? $this->forPlaces($this->request['places']) : $this->all();
        $said = ['targets' => array_values($targets), 'notes' => $this->notes, 'missed' => $this->missed];
        return ['type' => 'discovered'] + $said;
    }

    /** @return list<array<string, mixed>> */
    private function all(): array
    {
        $targets = array_map([$this, 'site'], array_keys($this->pages->sites));
        $reasons = $this->graph->reasons();
        ksort($reasons);
        $starts = array_keys($this->served);
        foreach ($reasons as $index => $why) {
            if (in_array($this->graph->units[$index]->file, $this->programs, true)) {
                $starts[] = $index;
            } elseif ($this->isOffered($index)) {
                $starts[] = $index;
                $target = $this->entry($this->graph->units[$index], $why);
                $targets[$target['entry']] = $target;
            }
        }
        array_push($this->missed, ...$this->handlers->uncovered($reasons, $this->graph->below($starts)));
        return [...array_values($targets), ...array_map([$this, 'program'], $this->programs)];
    }

    /**
     * @param list<array{string, int}> $places
     * @return array<string, array<string, mixed>>
     */
    private function forPlaces(array $places): array
    {
        $targets = $known = [];
        foreach ($places as $number => [$file, $line]) {
            $file = str_starts_with($file, "$this->project/") ? substr($file, strlen($this->project) + 1) : $file;
            $holds = fn (Unit $unit) => $unit->first <= $line && $line <= $unit->last;
            $index = array_key_last(array_filter($this->graph->byFile[$file] ?? [], $holds));
            foreach ($index === null ? [] : $known[$index] ??= $this->leadingTo($index) as $target) {
                $key = __nyx_json(array_diff_key($target, ['about' => true]), JSON_INVALID_UTF8_SUBSTITUTE);
                $targets[$key] ??= $target;
                $targets[$key]['about']['places'][] = $number;
            }
        }
        return $targets;
    }

    /** @return list<array<string, mixed>> */
    private function leadingTo(int $start): array
    {
        $above = $this->graph->above([$start]);
        $unit = $this->graph->units[$start];
        $targets = $callers = [];
        foreach ($this->pages->sites as $folder => $pages) {
            // A template is often included by a computed name.
            if (array_intersect_key($above, array_flip($pages)) || ($unit->isScript() && !$unit->readsArguments)) {
                $targets[] = $this->site($folder);
            }
        }
        foreach (array_keys($above) as $index) {
            $each = $this->graph->units[$index];
            if ($each->isScript() && ($each->readsArguments || in_array($each->file, $this->programs, true))) {
                $targets[] = $this->program($each->file);
            } elseif ($index !== $start && count($callers) < self::NEAREST_CALLERS && $this->isOffered($index)) {
                $callers[] = $this->entry($each, 'calls ' . ($unit->title() ?: $unit->file));
            }
        }
        if (!$unit->isScript()) {
            $own = $this->entry($unit, 'holds the line');
            $own['about'] += $this->isOffered($start) ? [] : ['private' => true];
            $callers[] = $own;
        }
        return [...$targets, ...$callers];
    }

    private function isOffered(int $index): bool
    {
        $unit = $this->graph->units[$index];
        if ($unit->isScript() || !$unit->isPublic || preg_match(self::CALLED_BY_PHP, $unit->name)) {
            return false;
        }
        // Loading a page or a program runs it, so its functions are reached through it.
        $script = array_key_first($this->graph->byFile[$unit->file]);
        $isPage = ($this->served[$script] ?? null) === $script && $this->graph->units[$script]->isActive();
        $isHandler = isset($this->served[$index]) && ($isPage || ($unit->readsRequest && !$unit->parameters));
        if ($isHandler || in_array($unit->file, $this->programs, true)) {
            return false;
        }
        return $unit->parameters || $unit->readsRequest || $this->mayHoldInput($unit);
    }

    /** Whether a method's object can be given the input. */
    private function mayHoldInput(Unit $unit): bool
    {
        if ($unit->class === '' || $unit->isStatic || $unit->name === '__construct') {
            return false;
        }
        foreach ($this->graph->byFile[$unit->file] as $other) {
            if ($other->storesArgument && $other->class === $unit->class) {
                return true;
            }
        }
        return $this->graph->mayTakeArguments($unit->class);
    }

    /** @return array<string, mixed> */
    private function entry(Unit $unit, string $why): array
    {
        $isTwin = fn (Unit $other) => $other->title() === $unit->title() && $other->namespace !== $unit->namespace;
        $hasTwin = $unit->namespace !== '' && array_filter($this->graph->byFile[$unit->file], $isTwin);
        $space = $hasTwin ? "$unit->namespace\\" : '';
        return array_filter([
            'entry' => "$unit->file:" . strtr($space, '\\', '.') . $unit->title(),
            'language' => preg_match('/\.(php|phtml|inc)$/', $unit->file) ? null : 'php',
            'seeds' => $this->seeds->of($unit),
            'about' => array_filter(
                ['why' => $why, 'handler' => $this->handlers->isFilled($unit), 'reads' => $unit->fields]
            ),
        ]);
    }

    /** @return array<string, mixed> */
    private function site(string|int $folder): array
    {
        $foreign = preg_grep('/\.(php|phtml)$/', [...$this->request['tests'] ?? [], ...$this->programs]);
        return array_filter([
            'name' => $folder === '.' ? 'site' : null,
            'app' => "$folder",
            'language' => 'php',
            'exclude' => $this->pages->excluded("$folder", array_values($foreign)),
            'about' => ['why' => 'PHP pages'],
        ]);
    }

    /** @return array<string, mixed> */
    private function program(string $file): array
    {
        return ['name' => $file, 'command' => ['php', $file, '{input}'], 'about' => ['why' => 'console script']];
    }

    /** @return list<string> The PHP scripts under `bin` in composer.json. */
    private function programs(): array
    {
        $listed = array_filter((array) (Project::settings($this->project)['bin'] ?? []), 'is_string');
        return array_values(array_filter(
            preg_replace('~^\./~', '', $listed),
            fn (string $file) => is_file("$this->project/$file")
                && str_contains((string) file_get_contents("$this->project/$file", length: 200), '<?php')
        ));
    }

    /** @return list<string> */
    private function filesOf(string $module): array
    {
        if (!preg_match('~^\w[\w.-]*/\w[\w.-]*$~D', $module) || !is_dir("$this->project/vendor/$module")) {
            $this->notes[] = "$module is not a package in vendor/.";
            return [];
        }
        $start = strlen($this->project) + 1;
        return array_map(fn (string $file) => substr($file, $start), Project::files("$this->project/vendor/$module"));
    }

    /**
     * @param array<string> $files
     * @return list<Unit>
     */
    private function read(array $files): array
    {
        $units = [];
        foreach ($files as $file) {
            $path = "$this->project/$file";
            $cause = match (true) {
                microtime(true) > $this->deadline => 'late',
                !is_file($path) || !is_readable($path) => 'unreadable',
                default => filesize($path) > self::LONGEST_FILE ? 'too_large' : null,
            };
            if ($cause) {
                $this->missed[] = ['cause' => $cause, 'file' => $file];
                continue;
            }
            try {
                $units[] = (new Outline($file, (string) file_get_contents($path)))->units;
            } catch (CompileError $error) {
                $where = ['file' => $file, 'line' => $error->getLine()];
                $this->missed[] = ['cause' => 'unparsed', 'detail' => $error->getMessage()] + $where;
            }
        }
        return array_merge(...$units);
    }
}
