<?php
defined('OFFICE') or die('no direct access');

function note_text($name)
{
    return file_get_contents(notes_folder() . $name);
}
