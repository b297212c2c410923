<?php
function notes_folder()
{
    return __DIR__ . '/';
}
