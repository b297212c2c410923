<?php

/**
 * Makes up a class for an interface, an abstract class or a trait that no loaded class implements.
 */

declare(strict_types=1);

namespace NyxDyn;

use ReflectionClass;
use ReflectionMethod;
use ReflectionNamedType;
use ReflectionParameter;
use WeakMap;

final class StandIn
{
    public const PREFIX = 'NyxDynStandIn';

    private const RESULTS = [
        'void' => '', 'string' => "'1'", 'int' => '1', 'float' => '1.0', 'bool' => 'true', 'array' => '[]',
    ];

    /** @var ?WeakMap<object, Duck> What answers for a stand-in that carries the input. */
    public static ?WeakMap $ducks = null;

    public static function of(ReflectionClass $class): ReflectionClass
    {
        self::$ducks ??= new WeakMap();
        $name = self::PREFIX . count(get_declared_classes());
        $body = implode(array_map([self::class, 'method'], $class->getMethods(ReflectionMethod::IS_ABSTRACT)));
        $head = match (true) {
            $class->isTrait() => "{ use $class->name;",
            $class->isInterface() => "implements $class->name {",
            default => "extends $class->name {",
        };
        Hooks::unobserved(fn () => eval("class $name $head $body }"));
        return new ReflectionClass($name);
    }

    private static function method(ReflectionMethod $method): string
    {
        $parameters = array_map(
            fn (ReflectionParameter $each) => ($each->isPassedByReference() ? '&' : '')
                . ($each->isVariadic() ? "...\$$each->name" : "\$$each->name = null"),
            $method->getParameters()
        );
        $type = $method->getReturnType();
        $name = $type instanceof ReflectionNamedType ? $type->getName() : '';
        $result = self::RESULTS[$name] ?? (!$type || $type->allowsNull() ? 'null' : '$this');
        $body = $name === 'never' ? 'throw new \LogicException();' : "return $result;";
        $head = "function $method->name(" . implode(', ', $parameters) . ')' . ($type ? ": $type" : '');
        if ($method->isStatic()) {
            return "public static $head { " . str_replace('$this', 'new static()', $body) . ' }';
        }
        $answer = match (true) {
            $name === 'string', $name === 'array' => 'nyxAnswer(' . var_export($name === 'array', true) . ')',
            !$type, $name === 'mixed' => "__call('$method->name', func_get_args())",
            default => null,
        };
        $duck = '\NyxDyn\StandIn::$ducks[$this]';
        $answering = $answer ? "if (isset($duck)) { return {$duck}->$answer; }" : '';
        return "public $head { \\NyxDyn\\Swallowed::note('$method->name', func_get_args()); $answering $body }";
    }
}
