<?php

header('Content-Type: text/plain');
header('X-Name: ' . $_GET['name']);
echo $_GET['name'];
