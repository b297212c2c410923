<?php

echo $_GET['text'] ?? '';
