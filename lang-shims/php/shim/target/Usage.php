<?php

/**
 * What a function's source shows about one of its variables, where the declared type says too little.
 */

declare(strict_types=1);

namespace NyxDyn;

use PhpToken;
use ReflectionFunction;
use ReflectionFunctionAbstract;

final class Usage
{
    private const LITERAL = '[\'"]([\w :/-]*)[\'"]';
    private const DEEPEST = 3;

    /** In all the patterns here, @ stands for the variable. */
    private const AS_LIST = 'foreach\(@(\?\?\[\])?as|(implode|join)\(([\'"][^\'"]*[\'"]|\w+),@\)|\.\.\.@'
        . '|\b(count|array_(keys|values|merge|filter|unique)|extract)\(@[,)]|array_map\([^;]*?,@\)';

    /** By type; the first that matches wins. */
    private const SIGNS = [
        'mysqli' => 'mysqli_\w+\(@[,)]|@->(real_escape_string|multi_query|real_query)\(|@->query\(.*->fetch_assoc\(',
        'SQLite3' => '@->(querySingle|escapeString)\(|@->(query|prepare)\(.*->fetchArray\(',
        'PDO' => '@->(query|prepare|exec|quote)\(',
        'string' => '(?<!!)is_array\(@\)|is_string\(@\)',
        'stdClass' => '@->\w+\b(?!\()',
        'array' => self::AS_LIST . '|@\[([\'"]|[a-z_]\w*\])',
        'callable' => '@\(|call_user_func\w*\(@[,)]',
    ];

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
        $isConstructor = $function instanceof \ReflectionMethod && $function->isConstructor();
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
                T_ENCAPSED_AND_WHITESPACE => ' ',
                T_CONSTANT_ENCAPSED_STRING => strtr($token->text, '$', ' '),
                default => $token->text,
            };
            $this->source .= $inBody && !$token->isIgnorable() ? $text : '';
        }
    }

    /** A database handle that is only passed on or stored is known by its name. */
    public function type(string $name): ?string
    {
        foreach (self::SIGNS as $type => $sign) {
            if ($this->find($sign, self::variable($name))) {
                return $type;
            }
        }
        $isHandle = preg_match('/^(pdo|db|dbh|conn|connection)$/i', $name);
        return $name === 'mysqli' ? $name : ($isHandle ? 'PDO' : null);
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

    public function walksKeys(string $name): bool
    {
        return (bool) $this->find('foreach\(@as\$\w+=>|array_keys\(@\)', self::variable($name));
    }

    /** @return list<string> The constants that the variable is compared with. */
    public function choices(string $name): array
    {
        $variable = self::variable($name);
        $choices = $this->find('(?|@[!=]==?' . self::LITERAL . '|' . self::LITERAL . '[!=]==?@)', $variable);
        $lists = '(?|(?:switch|match)\((?:\w+\()?@\)+(.*)|in_array\(@,(?:\[|array\()([^\])]*.))';
        foreach ($this->find($lists, $variable) as $list) {
            preg_match_all('~(?:^|case|[{,])' . self::LITERAL . '(?=[:,\])]|=>)~', $list, $cases);
            $choices = [...$choices, ...$cases[1]];
        }
        return array_values(array_unique(array_filter($choices, 'strlen')));
    }

    private static function variable(string $name): string
    {
        return '\$' . $name . '(?=as|\W)';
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
        foreach ($this->find('foreach\(@as(?:\$\w+=>)?&?\$(\w+)\)', $value) as $item) {
            array_push($paths, ...preg_replace('/^/', '0.', $this->below(self::variable($item), $depth + 1)));
        }
        $copies = '\$(\w+)=(?:@(?:;|\?\?|\+)|array_(?:merge|replace)\([^;]*?@[,)])';
        foreach ($this->find($copies, $value) as $copy) {
            array_push($paths, ...$this->below(self::variable($copy), $depth + 1));
        }
        return [...$paths, ...$this->inCallees($value, $depth)];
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

    /** @return list<string> */
    private function inCallees(string $value, int $depth): array
    {
        $paths = [];
        foreach ($this->find('(\w+\((?:[^(),;]+,)*)@[,)]', $value) as $call) {
            $callee = $this->callee((string) strstr($call, '(', true));
            $parameter = $callee?->getParameters()[substr_count($call, ',')] ?? null;
            if ($parameter && $callee->isUserDefined()) {
                array_push($paths, ...(new self($callee))->below(self::variable($parameter->name), $depth + 1));
            }
        }
        return $paths;
    }

    private function callee(string $name): ?ReflectionFunctionAbstract
    {
        $class = $this->function instanceof \ReflectionMethod ? $this->function->getDeclaringClass() : null;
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
