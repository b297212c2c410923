<?php

/**
 * What a function's source shows about one of its variables, where the declared type says too little.
 */

declare(strict_types=1);

namespace NyxDyn;

use PhpToken;
use ReflectionClass;
use ReflectionFunction;
use ReflectionFunctionAbstract;
use ReflectionMethod;

final class Usage
{
    private const LITERAL = '[\'"]([\w :/-]*)[\'"]';
    private const DEEPEST = 3;

    /** In all the patterns here, @ stands for the variable. */
    private const AS_LIST = 'foreach\(@(\?\?\[\])? as |(implode|join)\(([\'"][^\'"]*[\'"]|\w+),@\)|\.\.\.@'
        . '|\b(count|array_(keys|values|merge|filter|unique)|extract)\(@[,)]|array_map\([^;]*?,@\)';

    /** By type; the first that matches wins. */
    private const SIGNS = [
        'mysqli' => 'mysqli_\w+\(@[,)]|@->(real_escape_string|multi_query|real_query)\(|@->query\(.*->fetch_assoc\(',
        'SQLite3' => '@->(querySingle|escapeString)\(|@->(query|prepare)\(.*->fetchArray\(',
        'PDO' => '@->(query|prepare|exec|quote)\(',
        'string' => '(?<!!)is_array\(@\)|is_string\(@\)',
        Duck::class => '@->(\w+->)?\w+\(',
        'stdClass' => '@->\w+\b(?!\()',
        'array' => self::AS_LIST . '|@\[([\'"]|[a-z_]\w*\])',
        'callable' => '@\(|call_user_func\w*\(@[,)]',
    ];

    /** The variable that a loop or a callback gives each item. */
    private const EACH_ITEM = '(?|foreach\(@ as (?:\$\w+=>)?&?\$(\w+)\)'
        . '|array_map\((?:static)?(?:fn|function)\(\w*\$(\w+)\)(?=.*?,@\))'
        . '|array_(?:filter|walk)\(@,(?:static)?(?:fn|function)\(\w*&?\$(\w+))';

    /** The body, without comments and space. */
    private string $source = '';

    public function __construct(private ReflectionFunctionAbstract $function)
    {
        Hooks::unobserved(fn () => $this->read($function));
    }

    private function read(ReflectionFunctionAbstract $function): void
    {
        $file = (string) $function->getFileName();
        if (!is_file($file)) {
            return;
        }
        // What a constructor is given is used all over its class, as a property of the same name.
        $isConstructor = $function instanceof ReflectionMethod && $function->isConstructor();
        $extent = $isConstructor ? $function->getDeclaringClass() : $function;
        $count = $extent->getEndLine() - $extent->getStartLine() + 1;
        $lines = array_slice(file($file) ?: [], $extent->getStartLine() - 1, $count);
        $lines = $isConstructor ? str_replace('$this->', '$', $lines) : $lines;
        $inBody = false;
        foreach (PhpToken::tokenize('<?php ' . implode($lines)) as $token) {
            $inBody = $inBody || $token->is(['{', T_DOUBLE_ARROW]);
            // What a string says must not be taken for code.
            $text = match ($token->id) {
                T_RETURN => 'return ',
                T_AS => ' as ',
                T_ENCAPSED_AND_WHITESPACE => ' ',
                T_CONSTANT_ENCAPSED_STRING => strtr($token->text, '$', ' '),
                default => $token->text,
            };
            $this->source .= $inBody && !$token->isIgnorable() ? $text : '';
        }
        $constant = '~\'[^\']*\'(*SKIP)(*FAIL)|"[^"]*"(*SKIP)(*FAIL)'
            . '|(?:(\w*[A-Z]\w*?|self|static)::|(?<![$>A-Z_\d]))([A-Z][A-Z\d_]*)\b(?![(:]:|\()~';
        $this->source = preg_replace_callback($constant, [$this, 'spell'], $this->source) ?? $this->source;
    }

    /**
     * A constant's value as source, so that it counts as a literal would.
     *
     * @param array{string, string, string} $match The text, its class and its name.
     */
    private function spell(array $match): string
    {
        $owner = $this->function instanceof ReflectionMethod ? $this->function->getDeclaringClass() : null;
        $space = ($owner ?? $this->function)->getNamespaceName();
        $class = preg_replace('/^case(?=[A-Z])/', '', $match[1]);
        $isOwn = $owner && in_array($class, ['self', 'static'], true);
        $isLoaded = fn (string $name) => class_exists($name, false) || interface_exists($name, false);
        $holder = $isOwn ? $owner->name : current(array_filter(["$space\\$class", $class], $isLoaded));
        try {
            $value = $holder
                ? (new ReflectionClass($holder))->getConstant($match[2])
                : constant((string) current(array_filter($class ? [] : ["$space\\$match[2]", $match[2]], 'defined')));
        } catch (\Error) {
            return $match[0];
        }
        $literal = fn (mixed $each) => is_int($each) || is_string($each)
            ? strtr(var_export($each, true), '$', ' ')
            : '';
        $items = is_array($value) && array_values($value) !== $value ? array_keys($value) : $value;
        $text = is_array($items) ? '[' . implode(',', array_map($literal, $items)) . ']' : $literal($value);
        return $text === '' ? $match[0] : ($class === $match[1] ? '' : 'case') . $text;
    }

    /** @return list<ReflectionMethod> The public methods that store a value which `$method` goes on to read. */
    public static function settersFor(ReflectionClass $class, ReflectionMethod $method): array
    {
        $read = [];
        for ($queue = [$method->name => $method]; $each = current($queue); next($queue)) {
            $usage = new self($each);
            array_push($read, ...$usage->find('@->(\w++)(?!\()', '\$this'));
            foreach (array_filter($usage->find('@->(\w+)\(', '\$this'), [$class, 'hasMethod']) as $name) {
                $queue[$name] ??= $class->getMethod($name);
            }
        }
        $stores = '\$\w+->(\w+)(?:\[[^\]]*\])*\.?=(?!=)';
        return array_values(array_filter(
            $read ? $class->getMethods(ReflectionMethod::IS_PUBLIC) : [],
            fn (ReflectionMethod $each) => !$each->isStatic() && !$each->isConstructor() && !isset($queue[$each->name])
                && $each->getNumberOfParameters() && array_intersect((new self($each))->find($stores, ''), $read)
        ));
    }

    /** The type that the doc comment gives a parameter, if it is a plain one. */
    public function documented(string $name): ?string
    {
        $doc = (string) $this->function->getDocComment();
        preg_match('/@param\s+\??\\\\?(\w+)(\[\]|<.*>|\{.*\})?(?:\|null)?\s+\$' . $name . '\b/', $doc, $tag);
        $owner = $this->function instanceof ReflectionMethod ? $this->function->getDeclaringClass() : $this->function;
        $type = ['integer' => 'int', 'boolean' => 'bool', 'list' => 'array'][$tag[1] ?? ''] ?? $tag[1] ?? 'mixed';
        // Nothing enforces a documented number, so it may still be given text.
        return match (true) {
            isset($tag[2]), $type === 'array' => 'array',
            in_array($type, ['bool', 'callable'], true) => $type,
            $type === strtolower($type) => null,
            default => current(array_filter([$owner->getNamespaceName() . "\\$type", $type], 'class_exists')) ?: null,
        };
    }

    /** @return list<string> The members that are read of what the variable holds as JSON. */
    public function decodedFields(string $name): array
    {
        $decoded = $this->find('\$(\w+)=(?:\(array\))?\\\\?json_decode\(@[,)]', self::variable($name));
        return array_values(array_unique(array_merge(...array_map([$this, 'fields'], $decoded))));
    }

    /** @return list<string> Every fixed subscript, of whatever value. */
    public function subscripts(): array
    {
        return array_values(array_unique($this->find('\[' . self::LITERAL . '\]', '')));
    }

    /** A database handle that is only passed on or stored is known by its name. */
    public function type(string $name): ?string
    {
        $isHandle = preg_match('/^(pdo|db|dbh|conn|connection)$/i', $name);
        $byName = $name === 'mysqli' ? $name : ($isHandle ? 'PDO' : null);
        $byUse = $this->typeByUse(self::variable($name), 0);
        return $byUse === Duck::class ? $byName ?? $byUse : $byUse ?? $byName;
    }

    private function typeByUse(string $value, int $depth): ?string
    {
        foreach (self::SIGNS as $type => $sign) {
            if ($this->find($sign, $value)) {
                return $type;
            }
        }
        foreach ($depth < 2 ? $this->receivers($value) : [] as [$usage, $parameter]) {
            if ($type = $usage->typeByUse($parameter, $depth + 1)) {
                return $type;
            }
        }
        return null;
    }

    /**
     * The members that are read by a fixed name, here or where the variable is passed on.
     *
     * @return list<string> Dotted paths, in which 0 is the item of a list: `rows.0.name`.
     */
    public function fields(string $name): array
    {
        return array_values(array_unique($this->below(self::variable($name), 0)));
    }

    /** @return list<string> The names that filter_input is asked for in a global such as `_GET`. */
    public function filtered(string $global): array
    {
        $source = defined("INPUT$global") ? constant("INPUT$global") : 'none';
        return $this->find("filter_input\\(\\\\?(?:INPUT$global|$source)," . self::LITERAL, '');
    }

    public function readsBody(): bool
    {
        return str_contains($this->source, Visit::BODY);
    }

    public function walksKeys(string $name): bool
    {
        return (bool) $this->find('foreach\(@ as \$\w+=>|array_keys\(@\)', self::variable($name));
    }

    /** @return list<string> The constants that the variable is compared with. */
    public function choices(string $name): array
    {
        return $this->comparedWith(self::variable($name), 0);
    }

    /** @return list<string> Those that a member of this name is compared with, whatever it is a member of. */
    public function memberChoices(string $key): array
    {
        $member = '\$\w+(?:\[[^\]]*\]|->\w+)*?(?:\[[\'"]' . $key . '[\'"]\]|->' . $key . '\b)';
        return $this->comparedWith("$member(?:\\?\\?[^();=]*\\))?", 0);
    }

    /** @return list<string> */
    private function comparedWith(string $value, int $depth): array
    {
        $constant = '(?|' . self::LITERAL . '|(\d+)\b)';
        $folded = "(?:(?:strto\\w+|trim)\\($value\\)|$value)";
        $choices = $this->find("(?|@[!=]==?$constant|{$constant}[!=]==?\\(?@)", $folded);
        $lists = '(?|(?:switch|match)\((?:\w+\()?@\)*(.*)|(?:in_array|array_key_exists)\(@,(?:\[|array\()([^\])]*.)'
            . '|\[([^\[\]]*\])\[@\])';
        foreach ($this->find($lists, $folded) as $list) {
            preg_match_all('~(?:^|case|[{,])' . $constant . '(?=[:,\])]|=>)~', $list, $cases);
            $choices = [...$choices, ...$cases[1]];
        }
        foreach ($this->find('@>=?(\d+)', $value) as $least) {
            $choices[] = (string) ((int) $least + 1);
        }
        foreach ($depth < 2 ? $this->find('\$(\w+)=@(?:;|\?\?)', $folded) : [] as $copy) {
            array_push($choices, ...$this->comparedWith(self::variable($copy), $depth + 1));
        }
        foreach ($depth < 2 ? $this->receivers($value) : [] as [$usage, $parameter]) {
            array_push($choices, ...$usage->comparedWith($parameter, $depth + 1));
        }
        return array_values(array_unique(array_filter($choices, 'strlen')));
    }

    private static function variable(string $name): string
    {
        return '\$' . $name . '\b';
    }

    /**
     * @param string $value A pattern for a variable, or for one of its members.
     * @return list<string>
     */
    private function below(string $value, int $depth): array
    {
        if ($depth > self::DEEPEST) {
            return [];
        }
        $paths = [];
        foreach ($this->keys($value) as $key) {
            $member = $value . '(?:\[[\'"]?' . $key . '[\'"]?\]|->' . $key . '\b)';
            // A number may index the bytes of a string.
            $inner = preg_grep('/^\d+$/', $this->below($member, $depth + 1), PREG_GREP_INVERT)
                ?: ($this->find(self::AS_LIST, $member) ? ['0'] : []);
            array_push($paths, ...($inner ? preg_replace('/^/', "$key.", $inner) : [$key]));
        }
        foreach ($this->find(self::EACH_ITEM, $value) as $item) {
            array_push($paths, ...preg_replace('/^/', '0.', $this->below(self::variable($item), $depth + 1)));
        }
        $copies = '\$(\w+)=(?:@(?:;|\?\?|\+)|array_(?:merge|replace)\([^;]*?@[,)])';
        foreach ($this->find($copies, $value) as $copy) {
            array_push($paths, ...$this->below(self::variable($copy), $depth + 1));
        }
        foreach ($this->receivers($value) as [$usage, $parameter]) {
            array_push($paths, ...$usage->below($parameter, $depth + 1));
        }
        return $paths;
    }

    /** @return list<string> Keys that are read, unpacked or given a default. */
    private function keys(string $value): array
    {
        $keys = $this->find('@(?|\[' . self::LITERAL . '\]|\[(\w+)\]|->(\w+)\b(?!\())', $value);
        foreach ($this->find('(?|\[([^\[\];]*)\](?:=|,)@|@\+=?\[([^;]*)\])', $value) as $pairs) {
            preg_match_all('~' . self::LITERAL . '=>~', $pairs, $named);
            array_push($keys, ...$named[1]);
        }
        return array_values(array_unique(array_filter($keys, 'strlen')));
    }

    /** @return iterable<array{self, string}> Each function that is given the value, and its variable there. */
    private function receivers(string $value): iterable
    {
        foreach ($this->find('(\w+\((?:[^(),;]+,)*)@[,)]', $value) as $call) {
            $callee = $this->callee((string) strstr($call, '(', true));
            $parameter = $callee?->getParameters()[substr_count($call, ',')] ?? null;
            if ($parameter && $callee->isUserDefined()) {
                yield [new self($callee), self::variable($parameter->name)];
            }
        }
    }

    private function callee(string $name): ?ReflectionFunctionAbstract
    {
        $class = $this->function instanceof ReflectionMethod ? $this->function->getDeclaringClass() : null;
        if ($class?->hasMethod($name)) {
            return $class->getMethod($name);
        }
        $found = array_filter([($class ?? $this->function)->getNamespaceName() . "\\$name", $name], 'function_exists');
        return $found ? new ReflectionFunction(current($found)) : null;
    }

    /** @return list<string> The first group of each match, or the match if there is no group. */
    private function find(string $pattern, string $value): array
    {
        preg_match_all('~' . str_replace('@', $value, $pattern) . '~s', $this->source, $found);
        return $found[1] ?? $found[0];
    }
}
