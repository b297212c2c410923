<?php

$program = 'echo';
