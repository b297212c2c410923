<?php
namespace Office;

use Office\Mail\RequestInterface;

class Printer extends Tool
{
    private const POSTER = 'poster';
    private const TRAYS = ['upper' => 1, 'lower' => 2];

    public function layout(string $title, string $kind): string
    {
        switch ($kind) {
            case self::POSTER:
                return $this->run("-p $title");
        }
        return '';
    }

    public function feed(string $title, string $tray): string
    {
        return isset(self::TRAYS[$tray]) ? $this->run("-t $title") : '';
    }

    public function copies(string $title, int $count): string
    {
        return $count > 10 ? $this->run("-c $title") : '';
    }

    public function job(array $job): string
    {
        return ($job['mode'] ?? 'draft') === 'final' ? $this->run("-f {$job['title']}") : '';
    }

    public function source(array $from): string
    {
        return isset($from['id']) ? '' : $this->run("-s {$from['name']}");
    }

    public function ticket(string $json): string
    {
        $ticket = json_decode($json, true);
        return $this->run('-o ' . $ticket['owner']['name']);
    }

    public function submit(RequestInterface $request): string
    {
        return $this->run('-q ' . $request->getQueryParams()['queue']);
    }

    public function legacy($request, $log): string
    {
        $log->info('printing');
        return $this->run('-l ' . $request->get('title'));
    }

    /** @param string $code A job's code, e.g. JOB-1234/a */
    public function cancel(string $code): string
    {
        return preg_match('~^JOB-\d{4}/~', $code) ? $this->run("-x $code") : '';
    }

    public function move(string $place): string
    {
        return preg_match('~^floor\d+:~', $place) ? $this->run("-m $place") : '';
    }

    public function quoted(string $title): string
    {
        return $this->run('-n ' . escapeshellarg($title));
    }

    public function width(string $title): int
    {
        return strlen($title);
    }

    /** @internal */
    public function raw(string $title): string
    {
        return $this->run("-r $title");
    }
}
