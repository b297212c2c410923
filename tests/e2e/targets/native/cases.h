/* `PROGRAM CASE INPUT` calls the exported function CASE. A flawed line ends in "sink CASE". */
#define _GNU_SOURCE 1
#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#ifdef __cplusplus
#define CASE(name) extern "C" int name(char *input)
#else
#define CASE(name) int name(char *input)
#endif

int main(int argc, char **argv)
{
    int (*chosen)(char *) = (int (*)(char *))dlsym(RTLD_DEFAULT, argv[1]);
    return argc == 3 && chosen ? chosen(argv[2]) : 2;
}
