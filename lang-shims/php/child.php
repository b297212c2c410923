<?php

/**
 * Runs before the script of a PHP process that a target starts, and observes that process too.
 */

declare(strict_types=1);

namespace NyxDyn;

if (PHP_MAJOR_VERSION >= 8 && extension_loaded('ffi') && getenv('NYX_PHP_RUN')) {
    require __DIR__ . '/shim/observe.php';
    Native::open();
    Engine::open();
    Hooks::install();
    Recorder::open();
    Recorder::begin(...json_decode((string) getenv('NYX_PHP_RUN')));
}
