<?php

if ($_SERVER['REQUEST_METHOD'] !== 'POST') {
    exit('<form action="' . $_SERVER['PHP_SELF'] . '">');
}
echo $_POST['user']['name'], filter_input(INPUT_POST, 'note'), filter_input(INPUT_POST, 'age', FILTER_VALIDATE_INT);
