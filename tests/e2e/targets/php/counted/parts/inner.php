<?php
return $text ? basename(__DIR__) : null;
