<?php

/**
 * Gives a file what its project's start-up code would have: the classes and functions that it uses
 * without including them, and the constant that it asks for as proof of not being run directly.
 */

declare(strict_types=1);

namespace NyxDyn;

use CompileError;

final class Project
{
    private const MOST_FILES = 20000;
    private const FOREIGN = '/^(\.|(vendor|node_modules|tests?|spec|fixtures|examples?)$)/i';
    private const GUARD = '/^\s*(?:<\?php\s+)?(?:if\s*\(\s*!\s*)?\\\\?defined\s*\(\s*[\'"](\w+)[\'"]\s*\)'
        . '\s*(?:\)\s*\{?|or|\|\|)\s*(?:die|exit|return)\b/mi';

    /** @var ?array<string, string> Files by the full names of their classes, in lower case. */
    private ?array $classes = null;

    /** @var ?array<string, string> */
    private ?array $sources = null;

    public function __construct(private string $root)
    {
    }

    /** @return array<mixed> */
    public static function settings(string $root): array
    {
        $file = "$root/composer.json";
        return is_file($file) ? (array) json_decode((string) file_get_contents($file), true) : [];
    }

    /** @return list<string> The sources under a folder, without tests and other people's code. */
    public static function files(string $root): array
    {
        $files = [];
        for ($folders = [$root]; $folders && count($files) < self::MOST_FILES;) {
            $folder = array_shift($folders);
            foreach (preg_grep(self::FOREIGN, @scandir($folder) ?: [], PREG_GREP_INVERT) as $name) {
                if (preg_match('/\.(php|inc)$/', $name) && is_file("$folder/$name")) {
                    $files[] = "$folder/$name";
                } elseif (is_dir("$folder/$name") && !is_link("$folder/$name")) {
                    $folders[] = "$folder/$name";
                }
            }
        }
        return $files;
    }

    public function defineGuard(string $file): void
    {
        $head = is_readable($file) ? (string) file_get_contents($file, length: 4096) : '';
        if (preg_match(self::GUARD, $head, $guard) && !defined($guard[1])) {
            define($guard[1], "$this->root/");
        }
    }

    /** @return list<string> The files that Composer's autoloader would include at once. */
    public function preloaded(): array
    {
        $listed = array_filter((array) (self::settings($this->root)['autoload']['files'] ?? []), 'is_string');
        return array_values(array_filter(array_map(fn (string $file) => "$this->root/$file", $listed), 'is_file'));
    }

    public function register(): void
    {
        spl_autoload_register([$this, 'loadClass']);
    }

    /** Goes behind the autoloaders that the target has registered. */
    public function yieldToOthers(): void
    {
        if (spl_autoload_unregister([$this, 'loadClass'])) {
            $this->register();
        }
    }

    /** The last resort: a class that the target's own autoloaders find never gets here. */
    public function loadClass(string $name): void
    {
        $loaders = spl_autoload_functions();
        foreach (array_slice($loaders, array_search([$this, 'loadClass'], $loaders, true) + 1) as $loader) {
            is_callable($loader) && $loader($name);
            if (class_exists($name, false) || interface_exists($name, false) || trait_exists($name, false)) {
                return;
            }
        }
        Hooks::unobserved(function () use ($name): void {
            $this->classes ??= $this->findClasses();
            if ($file = $this->classes[strtolower($name)] ?? null) {
                $this->defineGuard($file);
                Lifetime::$autoloaded = true;
                require_once $file;
            }
        });
    }

    /** @return list<string> Files that declare the functions which `$file` calls and which do not exist yet. */
    public function providers(string $file): array
    {
        $source = is_readable($file) ? (string) file_get_contents($file) : '';
        $missing = self::missingFunctions($source);
        $found = [];
        foreach ($missing ? $this->sources() : [] as $other => $text) {
            preg_match_all('/^(?:<\?php)?[ \t]*function\s+&?(\w+)\s*\(/mi', $text, $declared);
            $names = array_intersect($missing, array_map('strtolower', $declared[1]));
            // The file itself may include it later, and would then declare everything twice.
            if ($names && !str_contains($source, basename($other)) && self::onlyDeclares($other, $text, $names)) {
                $found[] = $other;
                $missing = array_diff($missing, $names);
            }
        }
        return array_values(array_diff($found, get_included_files()));
    }

    /** @return list<string> */
    private static function missingFunctions(string $source): array
    {
        $missing = [];
        $tokens = array_values(array_filter(\PhpToken::tokenize($source), fn (object $each) => !$each->isIgnorable()));
        $before = [T_FUNCTION, T_NEW, T_OBJECT_OPERATOR, T_NULLSAFE_OBJECT_OPERATOR, T_DOUBLE_COLON, T_ATTRIBUTE];
        foreach ($tokens as $at => $token) {
            $isCall = $token->is(T_STRING) && ($tokens[$at + 1]->text ?? '') === '(';
            if ($isCall && !($tokens[$at - 1] ?? $token)->is($before) && !function_exists($token->text)) {
                $missing[] = strtolower($token->text);
            }
        }
        $declared = $missing ? preg_replace('/.*\\\\/', '', get_defined_functions()['user']) : [];
        return array_values(array_diff(array_unique($missing), $declared));
    }

    /**
     * Whether including a file only declares things, among them these functions and none that exists.
     *
     * @param array<string> $names
     */
    private static function onlyDeclares(string $file, string $source, array $names): bool
    {
        require_once __DIR__ . '/../Tokens.php';
        require_once __DIR__ . '/../discover/Unit.php';
        require_once __DIR__ . '/../discover/Outline.php';
        try {
            $units = (new Outline($file, $source))->units;
        } catch (CompileError) {
            return false;
        }
        $script = array_shift($units);
        $functions = [];
        foreach ($units as $unit) {
            if ($unit->class === '' && function_exists("$unit->namespace\\$unit->name")) {
                return false;
            }
            $functions[] = strtolower($unit->title());
        }
        return !$script->isActive() && array_intersect($names, $functions);
    }

    /** @return array<string, string> */
    private function sources(): array
    {
        if ($this->sources === null) {
            $files = array_filter(self::files($this->root), 'is_readable');
            $this->sources = array_combine($files, array_map('file_get_contents', $files));
        }
        return $this->sources;
    }

    /** @return array<string, string> */
    private function findClasses(): array
    {
        $declaration = '/^(?:<\?php)?[ \t]*(?:namespace\s+([\w\\\\]+)\s*[;{]'
            . '|(?:(?:abstract|final|readonly)\s+)*(?:class|interface|trait|enum)\s+(\w+))/mi';
        $classes = [];
        foreach ($this->sources() as $file => $source) {
            preg_match_all($declaration, $source, $found, PREG_SET_ORDER);
            $namespace = '';
            foreach ($found as $match) {
                if (isset($match[2])) {
                    $classes[strtolower($namespace . $match[2])] ??= $file;
                } else {
                    $namespace = "$match[1]\\";
                }
            }
        }
        $this->sources = null;
        return $classes;
    }
}
