<?php

set_exception_handler(fn ($error) => print($error->getMessage()));
register_shutdown_function(fn () => exit('</html>'));
extract($_GET);
echo $title;
$sent = $_SERVER['REQUEST_METHOD'] === 'GET' ? $_GET : [];
throw new Exception($sent['reason'] ?? '');
