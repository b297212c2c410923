<?php

session_start();
$_SESSION['admin'] = ($_POST['password'] ?? '') === 'open sesame';
