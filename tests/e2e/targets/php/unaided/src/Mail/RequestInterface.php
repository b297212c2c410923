<?php
namespace Office\Mail;

interface RequestInterface
{
    public function getQueryParams(): array;
}
