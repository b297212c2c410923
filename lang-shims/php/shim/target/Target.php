<?php

/**
 * A function, a method or an expression that can be called with an input.
 */

declare(strict_types=1);

namespace NyxDyn;

use Closure;
use PhpToken;
use ReflectionClass;
use ReflectionFunction;
use ReflectionFunctionAbstract;
use ReflectionMethod;

final class Target
{
    /**
     * @param Closure(string, int, string): mixed $call Takes the parameter, the variant and the input.
     * @param array<string, mixed> $about The fields of the `loaded` message.
     */
    private function __construct(private Closure $call, private array $about)
    {
    }

    /** `$input` and `$lib` may be written without their dollar signs, as in other languages. */
    public static function expression(string $source, mixed $lib, ?string $home): self
    {
        $code = '';
        foreach (array_slice(PhpToken::tokenize('<?php ' . rtrim($source, "; \n")), 1) as $token) {
            $isBare = $token->is(T_STRING) && $token->is(['input', 'lib']) && !preg_match('/(->|::)$/', $code);
            $code .= ($isBare ? '$' : '') . $token->text;
        }
        $function = eval("return static fn (\$input, \$lib) => $code;");
        $call = fn (string $param, int $variant, string $input) => $function($input, $lib);
        return new self($call, array_filter(['params' => ['input'], 'home' => $home]));
    }

    /** @param array<string, mixed> $fixed */
    public static function plain(ReflectionFunction $function, array $fixed): self
    {
        $signature = new Signature($function, $fixed);
        $call = fn (string $param, int $variant, string $input)
            => $function->invokeArgs($signature->arguments($param, $variant, $input));
        return new self($call, self::describe($function, $signature));
    }

    /**
     * The object is built once, unless the input goes to its constructor or it has a destructor.
     *
     * @param array<string, mixed> $fixed
     */
    public static function method(ReflectionClass $class, ReflectionMethod $method, array $fixed): self
    {
        $method->setAccessible(true);
        $signature = new Signature($method, $fixed);
        $constructor = $method->isStatic() ? null : $class->getConstructor();
        if ($constructor && ($method->isConstructor() || !$signature->params())) {
            $taker = new Signature($constructor, $fixed);
            $finish = fn (object $object) => $method->isConstructor()
                ? $object
                : $method->invokeArgs($object, $signature->arguments('', 0, ''));
            $call = fn (string $param, int $variant, string $input)
                => $finish(Values::construct($class, $taker->arguments($param, $variant, $input)));
            return new self($call, self::describe($method, $taker));
        }
        $build = fn () => $method->isStatic() ? null : Values::instance($class, $fixed);
        $kept = $class->hasMethod('__destruct') ? null : $build();
        $call = fn (string $param, int $variant, string $input)
            => self::invoke($class, $method, $kept ?? $build(), $signature->arguments($param, $variant, $input));
        return new self($call, self::describe($method, $signature));
    }

    /** @return array<string, mixed> */
    public function about(): array
    {
        return $this->about;
    }

    public function call(string $param, int $variant, string $input): mixed
    {
        return ($this->call)($param, $variant, $input);
    }

    /**
     * An inherited static method must see the named class as `static`.
     *
     * @param array<mixed> $args
     */
    private static function invoke(ReflectionClass $class, ReflectionMethod $method, ?object $on, array $args): mixed
    {
        return $on === null && $method->isPublic()
            ? call_user_func_array([$class->name, $method->name], $args)
            : $method->invokeArgs($on, $args);
    }

    /** @return array<string, mixed> */
    private static function describe(ReflectionFunctionAbstract $function, Signature $signature): array
    {
        $place = array_filter(['file' => $function->getFileName(), 'line' => $function->getStartLine()]);
        return ['params' => $signature->params(), 'variants' => $signature->variants()] + $place;
    }
}
