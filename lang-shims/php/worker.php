<?php

/**
 * Starts the worker. The target's file is included from here, since its top-level variables
 * must be global ones.
 */

declare(strict_types=1);

namespace NyxDyn;

require __DIR__ . '/shim/observe.php';
require __DIR__ . '/shim/Pipes.php';
require __DIR__ . '/shim/Worker.php';
require __DIR__ . '/shim/Session.php';
require __DIR__ . '/shim/Body.php';
require __DIR__ . '/shim/target/Target.php';
require __DIR__ . '/shim/target/Loader.php';
require __DIR__ . '/shim/target/Project.php';
require __DIR__ . '/shim/target/Signature.php';
require __DIR__ . '/shim/target/Usage.php';
require __DIR__ . '/shim/target/Values.php';
require __DIR__ . '/shim/target/Duck.php';
require __DIR__ . '/shim/target/StandIn.php';
require __DIR__ . '/shim/target/Scratch.php';
require __DIR__ . '/shim/target/Swallowed.php';
require __DIR__ . '/shim/target/Page.php';
require __DIR__ . '/shim/target/Visit.php';
require __DIR__ . '/shim/web/Prints.php';

try {
    Worker::start();
    while (Worker::$loader?->advance()) {
        Worker::$loader->result = require_once Worker::$loader->file;
    }
    Worker::serve();
} catch (\Throwable $error) {
    Worker::fail(Loader::explain($error));
}

// Outside the try, so that the script's own exception handler gets what it throws.
if (Site::$script !== null) {
    require Site::$script;
}
