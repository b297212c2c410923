<?php

require '../common.php';

$data = json_decode(file_get_contents('php://input'), true);
header('Content-Type: application/json');
find($data['owner']['email'] ?? '');
echo json_encode($data);
