<?php
class PrinterTest extends PHPUnit\Framework\TestCase
{
    public function testMove(): void
    {
        $this->assertNotSame('', (new Office\Printer())->move('floor2:east'));
    }
}
