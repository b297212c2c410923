<?php

/**
 * Adds a counter to each edge of a file's source. Text is only inserted, and none of it has a line break.
 */

declare(strict_types=1);

namespace NyxDyn;

final class Rewriter
{
    /** The counters that were added. */
    public int $count = 0;

    private Tokens $tokens;

    /** @var array<int, string> What to insert, by offset in the source. */
    private array $inserts = [];

    /**
     * @param int $first The number of the file's first counter.
     * @throws \CompileError
     */
    public function __construct(private string $source, private int $first)
    {
        $this->tokens = new Tokens($source);
        // Data after __halt_compiler is read from the file, at an offset that must not move.
        if (!in_array(T_HALT_COMPILER, $this->tokens->kinds, true)) {
            $this->code(0, count($this->tokens->all));
        }
    }

    public function result(): string
    {
        ksort($this->inserts);
        $result = '';
        $done = 0;
        foreach ($this->inserts as $offset => $text) {
            $result .= substr($this->source, $done, $offset - $done) . $text;
            $done = $offset;
        }
        return $result . substr($this->source, $done);
    }

    /** The tokens up to `$end`, which are statements or expressions, and balanced. */
    private function code(int $at, int $end, bool $isMatch = false): void
    {
        $tokens = $this->tokens;
        // What each colon to come will close: a ternary's first branch, or a case.
        $pending = [];
        for ($isArm = false; $at < $end; $at++) {
            $kind = $tokens->kinds[$at];
            if ($kind === '?' && $tokens->is($at + 1, ':')) {
                $this->beforeValue(++$at);
            } elseif ($kind === '?') {
                $pending[] = $kind;
                $this->beforeValue($at);
            } elseif ($kind === T_CASE || ($kind === T_DEFAULT && !$isMatch)) {
                $pending[] = T_CASE;
            } elseif ($pending && ($kind === ':' || $kind === ';')) {
                array_pop($pending) === '?' ? $this->beforeValue($at) : $this->after($at, "{$this->hit()};");
            } elseif ($kind === T_CLOSE_TAG) {
                $pending = [];
            } elseif ($isMatch && ($kind === ',' || ($kind === T_DOUBLE_ARROW && !$isArm))) {
                $isArm = $kind !== ',';
                $isArm && $this->beforeValue($at);
            } else {
                $at = $this->construct($at);
            }
        }
    }

    /** @return int The last token that was dealt with. */
    private function construct(int $at): int
    {
        $tokens = $this->tokens;
        switch ($tokens->kinds[$at]) {
            case T_IF:
            case T_ELSEIF:
            case T_WHILE:
                $this->condition($at + 1, $tokens->ends[$at + 1]);
                return $tokens->ends[$at + 1];
            case T_FOR:
                return $this->forHead($at + 1);
            case T_FOREACH:
                $close = $this->inside($at + 1);
                // The empty branch leaves no `if` open for an `else` that follows the loop.
                $tokens->is($close + 1, '{', ':')
                    ? $this->after($close + 1, "{$this->hit()};")
                    : $this->after($close, "if (!{$this->hit()}) {} else ");
                return $close;
            case T_CATCH:
            case T_FINALLY:
                return $this->block($tokens->next($at, '{'));
            case T_BOOLEAN_AND:
            case T_LOGICAL_AND:
                $this->after($at, " {$this->hit()} {$tokens->text($at)} ");
                return $at;
            case T_BOOLEAN_OR:
            case T_LOGICAL_OR:
                $this->after($at, " !{$this->hit()} {$tokens->text($at)} ");
                return $at;
            case T_COALESCE:
            case T_COALESCE_EQUAL:
                $this->beforeValue($at);
                return $at;
            case T_MATCH:
                $open = $this->inside($at + 1) + 1;
                $this->code($open + 1, $tokens->ends[$open], true);
                return $tokens->ends[$open];
            case T_FUNCTION:
            case T_FN:
                return $this->routine($at);
            default:
                return $this->declaration($at) ?? (isset($tokens->ends[$at]) ? $this->inside($at) : $at);
        }
    }

    /** Constant expressions may hold no counter, and a failed `assert` quotes its source. */
    private function declaration(int $at): ?int
    {
        $tokens = $this->tokens;
        $kind = $tokens->kinds[$at];
        $isClass = $kind === T_CLASS || $kind === T_TRAIT || $kind === T_INTERFACE;
        $isAssert = ($kind === T_STRING || $kind === T_NAME_FULLY_QUALIFIED) && $tokens->is($at + 1, '(')
            && strtolower(ltrim($tokens->text($at), '\\')) === 'assert'
            && !$tokens->is($at - 1, T_OBJECT_OPERATOR, T_DOUBLE_COLON);
        return match (true) {
            $isClass, PHP_VERSION_ID >= 80100 && $kind === T_ENUM => $this->members($at),
            $kind === T_ATTRIBUTE => $tokens->ends[$at],
            $kind === T_DECLARE, $isAssert => $tokens->ends[$at + 1],
            $kind === T_CONST, $kind === T_USE, $kind === T_STATIC && $tokens->is($at + 1, T_VARIABLE)
                => $tokens->next($at, ';', T_CLOSE_TAG),
            default => null,
        };
    }

    private function members(int $at): int
    {
        $tokens = $this->tokens;
        if ($tokens->is($at + 1, '(')) {
            $this->inside($at + 1);
        }
        $at = $tokens->next($at, '{');
        for ($end = $tokens->ends[$at]; ($at = $tokens->next($at + 1, T_FUNCTION, '}')) < $end;) {
            $at = $this->routine($at);
        }
        return $end;
    }

    /** An arrow function's body is left to the code around it, where it ends. */
    private function routine(int $at): int
    {
        $tokens = $this->tokens;
        $open = $tokens->next($at, '{', ';', T_DOUBLE_ARROW, T_CLOSE_TAG);
        if ($tokens->is($open, T_DOUBLE_ARROW) && $tokens->is($at + 1, '(')) {
            $this->beforeValue($open);
        }
        return $tokens->is($open, '{') ? $this->block($open) : $open;
    }

    private function forHead(int $open): int
    {
        $tokens = $this->tokens;
        $first = $tokens->next($open + 1, ';', T_CLOSE_TAG);
        $second = $tokens->next($first + 1, ';', T_CLOSE_TAG);
        // Of several conditions, the last decides.
        for ($start = $first; ($comma = $tokens->next($start + 1, ',', ';', T_CLOSE_TAG)) < $second;) {
            $start = $comma;
        }
        $this->code($open + 1, $start);
        $start + 1 === $second ? $this->after($start, $this->hit()) : $this->condition($start, $second);
        $this->code($second + 1, $tokens->ends[$open]);
        return $tokens->ends[$open];
    }

    /** Counts both ways out of the test between two tokens, whatever form the branches have. */
    private function condition(int $before, int $after): void
    {
        $this->after($before, '(');
        $this->code($before + 1, $after);
        $this->after($after - 1, ") ? {$this->hit()} : !{$this->hit()}");
    }

    private function block(int $open): int
    {
        $this->after($open, "{$this->hit()};");
        return $this->inside($open);
    }

    private function inside(int $open): int
    {
        $this->code($open + 1, $this->tokens->ends[$open]);
        return $this->tokens->ends[$open];
    }

    /** `null ?? value` is the value, and leaves how it groups alone, so its end need not be found. */
    private function beforeValue(int $at): void
    {
        $this->after($at, " ({$this->hit()} ? null : null) ?? ");
    }

    private function after(int $at, string $text): void
    {
        $token = $this->tokens->all[$at];
        $offset = $token->pos + strlen($token->text);
        $this->inserts[$offset] = ($this->inserts[$offset] ?? '') . $text;
    }

    /** An expression that counts a new edge, and is true. */
    private function hit(): string
    {
        $number = $this->first + $this->count++;
        return "(\\NyxDyn\\Coverage::\$hits[$number]++ || \\NyxDyn\\Coverage::first($number))";
    }
}
