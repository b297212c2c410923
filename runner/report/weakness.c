#include "report/weakness.h"

#include "base/span.h"

#include <string.h>

static const struct {
    const char *class_name;
    weakness weakness;
} KNOWN[] = {
    {"command-injection",
     {"Command injection", "9.8",
      "An input changes the structure of a shell command, so its sender can run programs."}},
    {"argument-injection",
     {"Argument injection", "8.1",
      "An input becomes an option or a further argument of a program that the code starts."}},
    {"sql-injection",
     {"SQL injection", "8.8",
      "An input changes the structure of an SQL statement, so its sender can read or alter data."}},
    {"code-injection",
     {"Code injection", "9.8", "An input becomes part of source code that the program evaluates."}},
    {"path-traversal",
     {"Path traversal", "7.5",
      "An input leads a file operation out of the folder that the code meant it for."}},
    {"prototype-pollution",
     {"Prototype pollution", "7.3",
      "An input sets a property on a prototype that unrelated objects inherit from."}},
    {"ssrf",
     {"Server-side request forgery", "9.1",
      "An input picks the host to which the code sends a request."}},
    {"xss",
     {"Cross-site scripting", "6.1",
      "An input adds an element, a handler or a script URL to an HTML response."}},
    {"template-injection",
     {"Template injection", "9.3", "A template engine evaluates an input as part of a template."}},
    {"deserialization",
     {"Unsafe deserialization", "9.8",
      "An input picks a class or a callable that a decoder resolves."}},
    {"xxe",
     {"XML external entity", "8.2", "An input makes an XML parser fetch an external entity."}},
    {"xpath-injection",
     {"XPath injection", "7.5", "An input changes the structure of an XPath expression."}},
    {"ldap-injection",
     {"LDAP injection", "7.5", "An input changes the structure of an LDAP filter."}},
    {"header-injection",
     {"Header injection", "6.1", "An input adds a header line to an HTTP request or response."}},
    {"open-redirect", {"Open redirect", "6.1", "An input sends a redirect to another host."}},
    {"format-string",
     {"Format string injection", "8.8",
      "An input adds a conversion to a printf format, which can read or write memory."}},
    {"memory-error",
     {"Memory error", "8.8", "An input makes the program access memory that it does not own."}},
    {"secret-exfiltration",
     {"Secret exfiltration", "7.5",
      "The code sends a secret to a host that is not allowed to have it."}},
};

weakness weakness_of(const char *class_name)
{
    for (size_t i = 0; i < COUNT_OF(KNOWN); i++)
        if (strcmp(KNOWN[i].class_name, class_name) == 0)
            return KNOWN[i].weakness;
    return (weakness){class_name, "7.5",
                      "An input made the code do what a harmless input of the same shape did not."};
}
