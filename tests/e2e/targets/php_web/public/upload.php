<?php

if (isset($_FILES['feed']) && move_uploaded_file($_FILES['feed']['tmp_name'], '/tmp/feed.xml')) {
    (new DOMDocument())->load('/tmp/feed.xml', LIBXML_NOENT);
}
