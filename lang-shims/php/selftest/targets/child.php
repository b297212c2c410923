<?php

// Runs in a process that sample.php starts.
file_exists($argv[1]);
