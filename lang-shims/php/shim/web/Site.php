<?php

/**
 * An `app` target: a folder of scripts, each of them a route. A process serves one request.
 */

declare(strict_types=1);

namespace NyxDyn;

use InvalidArgumentException;

final class Site
{
    private const READS_PATH = '/(?<!basename\()\$_SERVER\[[\'"]?(PHP_SELF|PATH_INFO)/';
    /** A whole path that is compared or handed over. One that is joined to other text is a file's or a link's. */
    private const SPELT_PATH = '~(?:[(,=\[>{]|\bcase)\s*([\'"])((?:/(?:[\w-]+|\{\w+\}))+)\1(?!\s*\.)~';
    private const INDEX = '/index.php';

    /** The script of the request that is being served. */
    public static ?string $script = null;

    private string $root;
    private bool $mayRoute = false;
    private bool $rewritten = false;
    private string $method = 'GET';
    private bool $learn = false;

    /** @var array<string, string> Files by their path in a URL. */
    private array $scripts = [];

    public function __construct(string $place)
    {
        $place = realpath($place) ?: $place;
        $this->root = is_dir($place) ? $place : dirname($place);
        foreach (is_dir($place) ? self::scriptsIn($place) : [$place] as $file) {
            $this->scripts[substr($file, strlen($this->root))] = $file;
        }
        if (!$this->scripts) {
            throw new InvalidArgumentException("$place holds no PHP script");
        }
        Headers::$served = true;
        Server::open();
        Prints::install();
    }

    /** @return array<string, mixed> The fields of the `loaded` message. */
    public function about(): array
    {
        $routes = [];
        $reaches = array_map([Source::class, 'reach'], $this->scripts);
        $included = array_merge(...array_map(fn (array $reach) => array_slice($reach[0], 1), array_values($reaches)));
        foreach ($this->scripts as $path => $file) {
            [$files, $isOpen] = $reaches[$path];
            $code = implode(';', array_map([Source::class, 'of'], $files));
            $takesBody = $isOpen || (new Reads($code, 'POST'))->takesBody();
            $url = strtr(rawurlencode($path), ['%2F' => '/']);
            $about = [
                'path' => $url . (preg_match(self::READS_PATH, $code) ? '/{PATH_INFO}' : ''),
                'file' => $file, 'line' => 1, 'constants' => Source::constants($code),
                // A part of other scripts is tested through them, and may well refuse to run alone.
                'optional' => in_array($file, $included, true),
            ];
            foreach ($takesBody ? ['GET', 'POST'] : ['GET'] as $method) {
                $routes[] = ['route' => "$method $path"] + $about;
            }
            // A server's rewrite rules would give it each path that names no script.
            if ($path === self::INDEX && ($isOpen || str_contains($code, 'REQUEST_URI'))) {
                $this->mayRoute = true;
                $routes[] = ['route' => 'GET /*', 'path' => '/{path}', 'optional' => true] + $about;
                preg_match_all(self::SPELT_PATH, $code, $spelt);
                foreach (array_unique($spelt[2]) as $own) {
                    foreach ($takesBody ? ['GET', 'POST'] : ['GET'] as $method) {
                        $routes[] = ['route' => "$method $own", 'path' => $own, 'optional' => true] + $about;
                    }
                }
            }
        }
        return ['routes' => $routes];
    }

    /** Readies the process for the request's script, which must then be included in the global scope. */
    public function begin(string $message, bool $learn): void
    {
        $request = new Request($message);
        $this->method = $request->method;
        $this->learn = $learn;
        [$name, $rest] = $this->find($request->path());
        $this->rewritten = $this->mayRoute && !isset($this->scripts[$name]);
        $name = $this->rewritten ? self::INDEX : $name;
        self::$script = $this->scripts[$name] ?? null;
        Server::begin($request, [
            'DOCUMENT_ROOT' => $this->root, 'SCRIPT_FILENAME' => $this->root . $name,
            'SCRIPT_NAME' => $name, 'PHP_SELF' => $name . $rest,
        ] + ($rest === '' ? [] : ['PATH_INFO' => $rest]));
        self::$script === null ? http_response_code(404) : chdir(dirname(self::$script));
    }

    /** Does what PHP does between the shutdown functions and the last of the output. */
    public function release(): void
    {
        foreach (array_reverse(array_keys(array_filter($GLOBALS, 'is_object'))) as $name) {
            unset($GLOBALS[$name]);
        }
        if (function_exists('session_write_close')) {
            session_write_close();
        }
    }

    /** @return array<string, mixed> Further fields of the `done` message. */
    public function end(): array
    {
        $response = Server::end();
        $printed = array_filter(['printed' => Prints::take($response[0] . $response[2])]);
        Recorder::write('http.response', $response, [['file' => self::$script ?? $this->root, 'line' => 1]], $printed);
        Recorder::$on = false;
        if ($this->rewritten && $response[1] === 404) {
            $reason = 'this script chooses what to do by the path, and the routes behind it cannot be listed';
            $remedy = 'Name the functions behind them as "entry" targets.';
            Gaps::add('route', 'front controller', $reason, $remedy, ['file' => self::$script]);
        }
        if (!$this->learn || self::$script === null) {
            return ['entered' => self::$script !== null];
        }
        $shim = dirname(__DIR__, 2) . '/';
        $ran = array_filter(get_included_files(), fn (string $file) => !str_starts_with($file, $shim));
        $packages = array_filter($ran, [Source::class, 'isDependency']);
        $own = array_unique([...Source::reach(self::$script)[0], ...array_diff($ran, $packages)]);
        $code = implode(';', array_map([Source::class, 'of'], $own));
        return ['entered' => true, 'reads' => (new Reads($code, $this->method, (bool) $packages))->list()];
    }

    /** @return array{string, string} The script's name, and the rest of the path. */
    private function find(string $path): array
    {
        for ($name = $path; strlen($name) > 1; $name = substr($name, 0, (int) strrpos($name, '/'))) {
            if (isset($this->scripts[$name])) {
                return [$name, substr($path, strlen($name))];
            }
        }
        return [rtrim($path, '/') . self::INDEX, ''];
    }

    /** @return iterable<string> */
    private static function scriptsIn(string $folder): iterable
    {
        foreach (preg_grep('/^(\.|(vendor|node_modules)$)/', scandir($folder) ?: [], PREG_GREP_INVERT) as $name) {
            if (is_dir("$folder/$name") && !is_link("$folder/$name")) {
                yield from self::scriptsIn("$folder/$name");
            } elseif (preg_match('/\.(php|phtml)$/', $name)) {
                yield "$folder/$name";
            }
        }
    }
}
