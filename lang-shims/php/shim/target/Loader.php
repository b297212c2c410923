<?php

/**
 * Decides which files to include for a target, and then finds the function that it names.
 */

declare(strict_types=1);

namespace NyxDyn;

use InvalidArgumentException;
use ReflectionClass;
use ReflectionFunction;
use Throwable;

final class Loader
{
    /** The file to include next, and what the latest one returned. */
    public string $file = '';
    public mixed $result = null;

    /** @var list<string> */
    private array $files = [];
    private ?string $home = null;
    private mixed $library = null;
    private Project $project;

    /** The target's file, until the functions that it lacks have been looked for. */
    private ?string $unchecked;

    /** @param array<string, mixed> $request */
    public function __construct(private array $request)
    {
        $project = $request['project'];
        $module = $request['module'] ?? '';
        $file = $request['file'] ?? realpath(str_starts_with($module, '/') ? $module : "$project/$module");
        $file = $file && is_file($file) ? $file : null;
        $autoloader = self::above($project, 'vendor/autoload.php');
        $nearest = $file ? self::above(dirname($file), 'vendor/autoload.php') : null;
        if ($file === null) {
            $this->home = self::above($project, "vendor/$module")
                ?? throw new InvalidArgumentException("$module is neither a file nor a package in vendor/");
        }
        if (preg_match('~^' . preg_quote($project, '~') . '/vendor/[^/]+/[^/]+(?=/)~', "$file", $package)) {
            $this->home = $package[0];
        }
        $this->files = array_filter([$nearest ?? $autoloader, $file]);
        $this->unchecked = $file;
        $this->project = new Project($project);
        if (($nearest ?? $autoloader) === null) {
            $this->project->register();
            array_unshift($this->files, ...$this->project->preloaded());
        }
    }

    public static function explain(Throwable $error): string
    {
        $shim = dirname(__DIR__, 2);
        $places = [['file' => $error->getFile(), 'line' => $error->getLine()], ...$error->getTrace()];
        $place = __nyx_stack($places, $shim)[0] ?? null;
        return $place || $error instanceof \Error
            ? get_debug_type($error) . ": {$error->getMessage()}" . ($place ? " ($place[0]:$place[1])" : '')
            : $error->getMessage();
    }

    public function advance(): bool
    {
        if (!$this->files && $this->unchecked !== null) {
            [$this->files, $this->unchecked] = [$this->project->providers($this->unchecked), null];
            $this->library = $this->result;
        }
        $this->file = array_shift($this->files) ?? '';
        $this->project->defineGuard($this->file);
        return $this->file !== '';
    }

    public function target(): Target
    {
        $this->project->yieldToOthers();
        if (isset($this->request['call'])) {
            return Target::expression($this->request['call'], $this->library ?? $this->result)->at($this->home);
        }
        $name = $this->request['function'];
        $fixed = $this->request['args'] ?? [];
        if (preg_match('/^(.+)(?:\.|::|->)(\w+)$/', $name, $parts)) {
            $names = [...get_declared_classes(), ...get_declared_traits()];
            $class = $this->choose(strtr($parts[1], '.', '\\'), $names, ReflectionClass::class);
            if ($class?->hasMethod($parts[2])) {
                return Target::method($class, $class->getMethod($parts[2]), $fixed)->at($this->home);
            }
        }
        $function = $this->choose(strtr($name, '.', '\\'), get_defined_functions()['user'], ReflectionFunction::class);
        $closure = $GLOBALS[ltrim($name, '$')] ?? null;
        $function ??= $closure instanceof \Closure ? new ReflectionFunction($closure) : null;
        $file = basename($this->request['file']);
        return Target::plain(
            $function ?? throw new InvalidArgumentException("$file has no function or method named $name"),
            $fixed
        )->at($this->home);
    }

    private static function above(string $folder, string $name): ?string
    {
        while (!file_exists("$folder/$name")) {
            if ($folder === dirname($folder)) {
                return null;
            }
            $folder = dirname($folder);
        }
        return realpath("$folder/$name") ?: null;
    }

    /**
     * A name may leave out its namespace. One from the target's file wins, and then the shortest.
     *
     * @template T of ReflectionClass|ReflectionFunction
     * @param list<string> $declared
     * @param class-string<T> $reflection
     * @return ?T
     */
    private function choose(string $name, array $declared, string $reflection): ?object
    {
        $ending = strtolower('\\' . ltrim($name, '\\'));
        $found = [];
        foreach ($declared as $each) {
            if (str_ends_with(strtolower("\\$each"), $ending) && !str_starts_with($each, __NAMESPACE__ . '\\')) {
                $found[] = new $reflection($each);
            }
        }
        $file = realpath($this->request['file']);
        $rank = fn (object $each) => [$each->getFileName() !== $file, strlen($each->name)];
        usort($found, fn (object $one, object $other) => $rank($one) <=> $rank($other));
        return $found[0] ?? null;
    }
}
