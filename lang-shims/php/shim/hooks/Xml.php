<?php

/**
 * Documents that libxml parses, the entities that it opens for them, and XPath.
 */

declare(strict_types=1);

namespace NyxDyn;

use FFI;

final class Xml
{
    /** The setting of `text` is the document's position. */
    public const HOOKS = [
        ['text', 'simplexml_load_string DOMDocument::loadXML XMLReader::XML', 0],
        ['text', 'Dom\XMLDocument::createFromString XMLReader::fromString', 0],
        ['text', 'xml_parse xml_parse_into_struct', 1],
        ['file', 'simplexml_load_file DOMDocument::load DOMDocument::loadHTMLFile XMLReader::open'],
        ['file', 'Dom\XMLDocument::createFromFile XMLReader::fromUri'],
        ['either', 'SimpleXMLElement::__construct'],
        ['entity', self::OPENER],
        ['xpath', 'DOMXPath::query DOMXPath::evaluate SimpleXMLElement::xpath'],
        ['xpath', 'Dom\XPath::query Dom\XPath::evaluate'],
    ];

    /**
     * Gives the address of libxml's pointer to the function that opens a URL. By then LIBXML_NONET
     * and the target's own entity loader have had their say.
     */
    public const OPENER = '__xmlParserInputBufferCreateFilenameValue';

    private const LONGEST_FILE = 1 << 18;

    public static bool $seesEntities = false;

    /** The next thing that libxml opens is the document itself. */
    private static bool $opening = false;

    public static function text(Call $call, int $position): void
    {
        self::$opening = false;
        self::parse($call, (string) $call->text($position));
    }

    public static function file(Call $call): void
    {
        self::$opening = true;
        $path = (string) $call->text(0);
        Files::record($call, [$path], ['kind' => 'path']);
        $isPlain = $path === 'php://input' || (!str_contains($path, '://') && is_file($path) && is_readable($path));
        $document = $isPlain ? (string) file_get_contents($path, length: self::LONGEST_FILE) : '';
        if (Recorder::isMarked($document)) {
            self::parse($call, $document);
        }
    }

    public static function either(Call $call): void
    {
        empty($call->args[2]) ? self::text($call, 0) : self::file($call);
    }

    public static function entity(Call $call): void
    {
        [$isDocument, self::$opening] = [self::$opening, false];
        if (!$isDocument && $call->first !== null && !self::isLoaderDisabled()) {
            Recorder::write('libxml/entity', [FFI::string(Native::$c->cast('char *', $call->first))], $call->trace);
        }
    }

    public static function xpath(Call $call): void
    {
        $call->record([(string) $call->text(0)]);
    }

    private static function parse(Call $call, string $document): void
    {
        $call->record([$document], ['kind' => 'xml']);
        if (!self::$seesEntities && Recorder::isMarked($document)) {
            Gaps::add('unobserved', 'libxml', 'the entities that this version of libxml opens are not observed');
        }
    }

    /** The only way to ask is to set it, with a function that is deprecated. */
    private static function isLoaderDisabled(): bool
    {
        $set = 'libxml_disable_entity_loader';
        set_error_handler(fn () => true);
        $was = function_exists($set) && $set(true);
        function_exists($set) && $set($was);
        restore_error_handler();
        return $was;
    }
}
