<?php

$context = stream_context_create(['http' => ['header' => 'X-Trace: ' . $_GET['trace']]]);
file_get_contents('http://' . $_GET['host'] . '/status', false, $context);
