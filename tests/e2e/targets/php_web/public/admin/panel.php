<?php

session_start();
if (empty($_SESSION['admin']) || PHP_SAPI === 'cli') {
    http_response_code(403);
    die();
}
echo $_GET['title'];
