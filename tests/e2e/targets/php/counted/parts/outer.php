<?php
return $text ? include "inner.php" : null;
