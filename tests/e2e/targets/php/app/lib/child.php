<?php

system("echo $argv[1]"); // sink
