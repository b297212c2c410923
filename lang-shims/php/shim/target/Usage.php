<?php

/**
 * What a function's source shows about one of its variables, where the declared type says too little.
 */

declare(strict_types=1);

namespace NyxDyn;

use PhpToken;
use ReflectionFunctionAbstract;

final class Usage
{
    private const LITERAL = '[\'"]([\w .:/-]*)[\'"]';

    /** By type, the first that matches. @ stands for the variable. */
    private const SIGNS = [
        'mysqli' => 'mysqli_\w+\(@[,)]|@->(real_escape_string|multi_query|real_query)\(|@->query\(.*->fetch_assoc\(',
        'SQLite3' => '@->(querySingle|escapeString)\(|@->(query|prepare)\(.*->fetchArray\(',
        'PDO' => '@->(query|prepare|exec|quote)\(',
        'stdClass' => '@->\w+\b(?!\()',
        'array' => 'foreach\(@as|implode\([^()]*,@\)|\b(count|array_(keys|values|merge|filter)|extract)\(@[,)]'
            . '|array_map\(.*?,@\)|\.\.\.@|@\[[\'"a-z]',
        'callable' => '@\(|call_user_func\w*\(@[,)]',
    ];

    /** Without comments, space and the function's own header. */
    private string $source = '';

    public function __construct(ReflectionFunctionAbstract $function)
    {
        $file = (string) $function->getFileName();
        if (!is_file($file)) {
            return;
        }
        $count = $function->getEndLine() - $function->getStartLine() + 1;
        $lines = array_slice(file($file) ?: [], $function->getStartLine() - 1, $count);
        $inBody = false;
        foreach (PhpToken::tokenize('<?php ' . implode($lines)) as $token) {
            $inBody = $inBody || $token->is(['{', T_DOUBLE_ARROW]);
            $this->source .= $inBody && !$token->isIgnorable() ? $token->text : '';
        }
    }

    /** A database handle that is only passed on or stored is known by its name. */
    public function type(string $name): ?string
    {
        foreach (self::SIGNS as $type => $sign) {
            if ($this->find($sign, $name)) {
                return $type;
            }
        }
        $isHandle = preg_match('/^(pdo|db|dbh|conn|connection|database)$/i', $name);
        return $name === 'mysqli' ? $name : ($isHandle ? 'PDO' : null);
    }

    /** @return list<string> The keys or properties that are read by a fixed name. */
    public function fields(string $name): array
    {
        $read = $this->find('@(?|\[' . self::LITERAL . '\]|\[([a-z_]\w*)\]|->(\w+)\b(?!\())', $name);
        foreach ($this->find('\[([^\[\];]*=>[^\[\];]*)\]=@', $name) as $pattern) {
            preg_match_all('~' . self::LITERAL . '=>~', $pattern, $keys);
            $read = [...$read, ...$keys[1]];
        }
        return array_values(array_unique($read));
    }

    public function walksKeys(string $name): bool
    {
        return (bool) $this->find('foreach\(@as\$\w+=>|array_keys\(@\)', $name);
    }

    /** @return list<string> The constants that the variable is compared with. */
    public function choices(string $name): array
    {
        $choices = $this->find('(?|@[!=]==?' . self::LITERAL . '|' . self::LITERAL . '[!=]==?@)', $name);
        $lists = '(?|(?:switch|match)\((?:\w+\()?@\)+(.*)|in_array\(@,(?:\[|array\()([^\])]*.))';
        foreach ($this->find($lists, $name) as $list) {
            preg_match_all('~(?:^|case|[{,])' . self::LITERAL . '(?=[:,\])]|=>)~', $list, $cases);
            $choices = [...$choices, ...$cases[1]];
        }
        return array_values(array_unique(array_filter($choices, 'strlen')));
    }

    /** @return list<string> The first group of each match, or the match if there is no group. */
    private function find(string $pattern, string $name): array
    {
        $variable = '\$' . $name . '(?=as|\W)';
        preg_match_all('~' . str_replace('@', $variable, $pattern) . '~s', $this->source, $found);
        return $found[1] ?? $found[0];
    }
}
