<?php
function declared() {}
if ($text) {
    exit;
}
