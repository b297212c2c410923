<?php

echo "<p>$_GET[name]</p>", htmlspecialchars($_GET["safe"]);
