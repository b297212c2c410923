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
};

weakness weakness_of(const char *class_name)
{
    for (size_t i = 0; i < COUNT_OF(KNOWN); i++)
        if (strcmp(KNOWN[i].class_name, class_name) == 0)
            return KNOWN[i].weakness;
    return (weakness){class_name, "7.5",
                      "An input made the code do what a harmless input of the same shape did not."};
}
