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
        Page::watch();
        Swallowed::open();
    }

    /** `$input` and `$lib` may be written without their dollar signs, as in other languages. */
    public static function expression(string $source, mixed $lib): self
    {
        $code = '';
        foreach (array_slice(PhpToken::tokenize('<?php ' . rtrim($source, "; \n")), 1) as $token) {
            $isBare = $token->is(T_STRING) && $token->is(['input', 'lib']) && !preg_match('/(->|::)$/', $code);
            $code .= ($isBare ? '$' : '') . $token->text;
        }
        $function = eval("return static fn (\$input, \$lib) => $code;");
        $call = fn (string $param, int $variant, string $input) => $function($input, $lib);
        return new self($call, ['params' => ['input']]);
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
        $filled = $method->isStatic() || ($signature->takesText() && !$method->isConstructor())
            ? null
            : self::throughObject($class, $method, $signature, $fixed);
        if ($filled) {
            return $filled;
        }
        $build = fn () => $method->isStatic() ? null : Values::instance($class, $fixed);
        $kept = $class->hasMethod('__destruct') ? null : $build();
        $call = fn (string $param, int $variant, string $input)
            => self::invoke($class, $method, $kept ?? $build(), $signature->arguments($param, $variant, $input));
        return new self($call, self::describe($method, $signature));
    }

    /** @param ?string $home The folder of the installed package that holds the target. */
    public function at(?string $home): self
    {
        $this->about += array_filter(['home' => $home]);
        return $this;
    }

    /** @return array<string, mixed> */
    public function about(): array
    {
        return $this->about;
    }

    public function call(string $param, int $variant, string $input): mixed
    {
        Page::$input = $input;
        return ($this->call)($param, $variant, $input);
    }

    /**
     * For a method that takes no text: the input goes to the constructor, or to a setter, as `setter.parameter`.
     *
     * @param array<string, mixed> $fixed
     */
    private static function throughObject(
        ReflectionClass $class,
        ReflectionMethod $method,
        Signature $own,
        array $fixed
    ): ?self {
        $constructor = $class->getConstructor();
        $builder = $constructor ? new Signature($constructor, $fixed) : null;
        $params = $builder && ($builder->takesText() || !$own->params()) ? $builder->params() : [];
        $setters = [];
        foreach ($method->isConstructor() ? [] : Usage::settersFor($class, $method) as $setter) {
            $signature = new Signature($setter, $fixed);
            foreach ($signature->takesText() ? $signature->params() : [] as $place) {
                $setters[$params[] = "$setter->name.$place"] = [$setter, $signature, $place];
            }
        }
        if (!$params) {
            return null;
        }
        $call = function (string $param, int $variant, string $input) use ($class, $method, $own, $builder, $setters) {
            [$setter, $signature, $place] = $setters[$param] ?? [null, null, ''];
            $args = $builder?->arguments($setter ? '' : $param, $variant, $input);
            $object = $args === null ? Values::instance($class, []) : Values::construct($class, $args);
            $result = $setter?->invokeArgs($object, $signature->arguments($place, $variant, $input));
            // An immutable object's setter returns the changed copy.
            $object = $result instanceof $object ? $result : $object;
            return $method->isConstructor() ? $object : $method->invokeArgs($object, $own->arguments('', $variant, ''));
        };
        $signatures = array_filter([$builder, ...array_column($setters, 1)]);
        $variants = max($own->variants(true), ...array_map(fn (Signature $each) => $each->variants(), $signatures));
        return new self($call, ['params' => $params, 'variants' => $variants] + self::describe($method, $own));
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
