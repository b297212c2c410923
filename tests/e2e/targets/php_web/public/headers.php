<?php

echo getallheaders()['X-Tenant'] ?? '', filter_input(INPUT_SERVER, 'HTTP_USER_AGENT');
unserialize(base64_decode($_COOKIE['cart'] ?? ''));
