<?php

/**
 * What the text of an expression shows of its value.
 */

declare(strict_types=1);

namespace NyxDyn;

final class Argument
{
    /** It holds a variable that is not known to be constant. */
    public bool $varies = false;

    /** It holds neither that nor a call. */
    public bool $isPlain = true;

    /** The fixed text that it starts with. */
    public string $start = '';

    /** @param array<string, self> $variables Those that were assigned before. */
    public function __construct(Tokens $tokens, int $from, int $to, array $variables)
    {
        $first = $tokens->is($from, '"', T_START_HEREDOC) ? $from + 1 : $from;
        $this->start = $tokens->is($first, T_ENCAPSED_AND_WHITESPACE)
            ? $tokens->text($first) : $tokens->literal($first) ?? $variables[$tokens->text($first)]->start ?? '';
        for ($at = $from; $at < $to && !$this->varies; $at++) {
            $held = $variables[$tokens->text($at)] ?? null;
            $this->varies = $tokens->is($at, T_VARIABLE, T_STRING_VARNAME) && ($held->varies ?? true);
            $this->isPlain = $this->isPlain && !$this->varies && ($held->isPlain ?? !$tokens->is($at, '('));
        }
    }

    /**
     * @param array<string, self> $variables
     * @return list<self> Those in the brackets that open at `$open`.
     */
    public static function listed(Tokens $tokens, int $open, array $variables): array
    {
        for ($all = [], $at = $open + 1; $at < $tokens->ends[$open]; $at = $end + 1) {
            $all[] = new self($tokens, $at, $end = $tokens->next($at, ',', ')'), $variables);
        }
        return $all;
    }
}
