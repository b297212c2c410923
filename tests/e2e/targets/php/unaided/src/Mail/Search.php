<?php
namespace Office\Mail;

class Search
{
    private string $order = 'id';

    public function __construct(private \PDO $db)
    {
    }

    public function sortedBy(string $column): static
    {
        $copy = clone $this;
        $copy->order = $column;
        return $copy;
    }

    public function fetch(int $limit = 10): array
    {
        return $this->db->query($this->statement() . " LIMIT $limit")->fetchAll();
    }

    private function statement(): string
    {
        return "SELECT id FROM letters ORDER BY $this->order";
    }
}
