<?php

require __DIR__ . '/../common.php';

if (param('mode') === 'expert') {
    find(param('term'));
}
