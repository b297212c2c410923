<?php
if (($_GET["mode"] ?? "") === "wide") {
    echo "wide";
}
