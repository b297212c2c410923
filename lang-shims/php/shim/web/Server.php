<?php

/**
 * Stands where a web server would, behind PHP's server API.
 *
 * PHP itself then parses the query, the form, uploads and cookies, and checks and keeps the headers
 * of the response, so every function that reads a request or writes a response is the real one.
 */

declare(strict_types=1);

namespace NyxDyn;

use FFI;
use FFI\CData;

const SERVER_API = 'cgi-fcgi';

final class Server
{
    /** Only the leading fields that all of PHP 8 shares. */
    private const DECLARATIONS = '
        typedef struct {
            char *name; void *pretty_name, *startup, *shutdown, *activate, *deactivate;
            size_t (*write)(void *bytes, size_t size);
            void *flush, *get_stat, *getenv, *error, *header_handler, *send_headers, *send_header;
            size_t (*read_post)(void *into, size_t size);
            void *(*read_cookies)(void);
            void *others[8]; int ignored[2]; void *more[4];
            unsigned (*input_filter)(int source, const char *name, char **value, size_t size, size_t *new_size);
        } module;
        typedef struct {
            intptr_t context; char *method; char *query; char *cookies; int64_t length; char *file; char *uri;
            void *body; char *type;
        } state;
        extern module sapi_module;
        extern state sapi_globals;
        void sapi_activate(void);
        int sapi_send_headers(void);
        int php_hash_environment(void);
        bool zend_is_auto_global_str(const char *name, size_t size);
        void *zend_get_constant_str(const char *name, size_t size);
        char *_estrdup(const char *text);';

    /** What php.ini-production has, where the command line differs. */
    private const SETTINGS = ['display_errors' => '0', 'html_errors' => '1', 'implicit_flush' => '0'];
    private const OUTPUT_BUFFER = 4096;

    private const VALUE_AND_TYPE = 12;
    private const FROM_SERVER = 5;

    /** @var array<string, string> The request's. */
    public static array $headers = [];

    private static FFI $php;
    private static string $unread = '';
    private static string $written = '';

    /** @var list<string> */
    private static array $uploads = [];

    public static function open(): void
    {
        $php = self::$php = FFI::cdef(self::DECLARATIONS);
        $module = $php->sapi_module;
        $module->name = $php->_estrdup(SERVER_API);
        // The command line's handler throws headers away.
        $module->header_handler = null;
        $module->write = [self::class, 'write'];
        $module->read_post = [self::class, 'read'];
        $module->read_cookies = fn () => $php->sapi_globals->cookies;
        $constant = fn (string $name) => $php->zend_get_constant_str($name, strlen($name));
        FFI::memcpy($constant('PHP_SAPI'), $constant('nyxdyn\SERVER_API'), self::VALUE_AND_TYPE);
        array_map('ini_set', array_keys(self::SETTINGS), self::SETTINGS);
        if (ini_get('session.save_handler') === 'files' && !is_writable((string) ini_get('session.save_path'))) {
            ini_set('session.save_path', sys_get_temp_dir());
        }
    }

    /** @param array<string, string> $variables Those of $_SERVER that depend on the script. */
    public static function begin(Request $request, array $variables): void
    {
        self::receive($request, $variables);
        http_response_code(200);
        ob_start(null, self::OUTPUT_BUFFER);
    }

    /** @param array<string, string> $variables */
    public static function receive(Request $request, array $variables): void
    {
        $php = self::$php;
        self::$headers = $request->headers;
        self::$unread = $request->body;
        $variables += $request->variables();
        $state = $php->sapi_globals;
        $state->context = 1;
        $state->length = strlen($request->body);
        $fields = [
            'method' => 'REQUEST_METHOD', 'query' => 'QUERY_STRING', 'cookies' => 'HTTP_COOKIE',
            'uri' => 'REQUEST_URI', 'type' => 'CONTENT_TYPE',
        ];
        foreach ($fields as $field => $name) {
            $state->$field = isset($variables[$name]) ? $php->_estrdup($variables[$name]) : null;
        }
        $php->sapi_activate();
        $php->php_hash_environment();
        foreach (['_SERVER', '_REQUEST'] as $name) {
            $php->zend_is_auto_global_str($name, strlen($name));
        }
        $_SERVER = $variables + array_diff_key($_SERVER, ['argv' => 0, 'argc' => 0]);
        // filter_input has a copy of its own.
        $value = $php->new('char *[1]');
        foreach ($variables as $name => $text) {
            $value[0] = $php->_estrdup($text);
            ($php->sapi_module->input_filter)(self::FROM_SERVER, $name, $value, strcspn($text, "\0"), null);
        }
        $paths = array_column($_FILES, 'tmp_name');
        array_walk_recursive($paths, fn (string $path) => self::$uploads[] = $path);
    }

    /** @return array{string, int, string} The arguments of a `response` record. */
    public static function end(): array
    {
        self::$php->sapi_send_headers();
        Hooks::unobserved(fn () => array_map('unlink', array_filter(self::$uploads, 'is_file')));
        $head = implode(array_map(fn (string $line) => "$line\r\n", headers_list()));
        $status = preg_match('/^Status: *(\d{3})/mi', $head, $set) ? $set[1] : http_response_code();
        return [self::$written, (int) $status, $head];
    }

    public static function write(?CData $bytes, int $size): int
    {
        Body::append(self::$written, $size > 0 ? FFI::string($bytes, $size) : '');
        return $size;
    }

    public static function read(CData $into, int $size): int
    {
        $piece = substr(self::$unread, 0, $size);
        self::$unread = substr(self::$unread, strlen($piece));
        FFI::memcpy($into, $piece, strlen($piece));
        return strlen($piece);
    }
}
