<?php

/**
 * A file's tokens as PHP's parser sees them, without comments and space.
 */

declare(strict_types=1);

namespace NyxDyn;

use PhpToken;

final class Tokens
{
    private const OPENERS = ['(', '[', '{', T_CURLY_OPEN, T_DOLLAR_OPEN_CURLY_BRACES, T_ATTRIBUTE];
    private const CLOSERS = [')', ']', '}'];

    /** @var list<PhpToken> */
    public array $all = [];

    /** @var list<int|string> A token's constant, or its one character. Text in a string is never taken for that. */
    public array $kinds = [];

    /** @var array<int, int> Where each bracket is closed. */
    public array $ends = [];

    /** @var array<int, string> Doc comments, by the token that follows. */
    public array $docs = [];

    /** @throws \CompileError */
    public function __construct(string $source)
    {
        $open = [];
        foreach (@PhpToken::tokenize($source, TOKEN_PARSE) as $token) {
            $at = count($this->all);
            if ($token->id === T_DOC_COMMENT) {
                $this->docs[$at] = $token->text;
            }
            if ($token->isIgnorable()) {
                continue;
            }
            $this->all[] = $token;
            $this->kinds[] = $kind = $token->id < 256 ? chr($token->id) : $token->id;
            if (in_array($kind, self::OPENERS, true)) {
                $open[] = $at;
            } elseif (in_array($kind, self::CLOSERS, true)) {
                $this->ends[array_pop($open)] = $at;
            }
        }
    }

    public function is(int $at, int|string ...$kinds): bool
    {
        return in_array($this->kinds[$at] ?? null, $kinds, true);
    }

    public function text(int $at): string
    {
        return $this->all[$at]->text ?? '';
    }

    /** The next of `$kinds` that is in no further brackets, or the end of the file. */
    public function next(int $at, int|string ...$kinds): int
    {
        while (isset($this->kinds[$at]) && !in_array($this->kinds[$at], $kinds, true)) {
            $at = ($this->ends[$at] ?? $at) + 1;
        }
        return $at;
    }

    /** The value of a string that has no variables. */
    public function literal(int $at): ?string
    {
        if (!$this->is($at, T_CONSTANT_ENCAPSED_STRING)) {
            return null;
        }
        $text = ltrim($this->text($at), 'bB');
        $inner = substr($text, 1, -1);
        return $text[0] === "'" ? strtr($inner, ['\\\\' => '\\', "\\'" => "'"]) : preg_replace_callback(
            '/\\\\(?:[nrtvf\\\\$"]|[0-7]{1,3}|x[\da-fA-F]{1,2})/',
            fn (array $escape) => stripcslashes($escape[0]),
            $inner
        );
    }
}
