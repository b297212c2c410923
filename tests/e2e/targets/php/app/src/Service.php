<?php

declare(strict_types=1);

namespace App;

final class Service extends Base
{
    protected const PROGRAM = 'echo';

    public function __construct(private \PDO $db, private Log $log, private int $limit)
    {
    }

    public function find(string $name, int $page): void
    {
        $this->log->note($name);
        $this->db->prepare("SELECT '$name' LIMIT $this->limit OFFSET $page"); // sink
    }

    public function bound(string $name): void
    {
        $this->db->prepare('SELECT :name')->execute(['name' => $name]);
    }

    private function hidden(string $name): void
    {
        exec("echo $name"); // sink
    }
}
