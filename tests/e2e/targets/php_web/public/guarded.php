<?php

libxml_set_external_entity_loader(fn () => null);
simplexml_load_string($_GET['xml'], options: LIBXML_NOENT);
