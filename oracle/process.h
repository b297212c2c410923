/*
 * The programs that a process sink starts, seen through shells and wrappers such as sudo and ssh.
 * Pure. Everything lives in the arena or points into the probe.
 */
#ifndef NYX_ORACLE_PROCESS_H
#define NYX_ORACLE_PROCESS_H

#include "model/probe.h"
#include "oracle/lex/shell.h"

/* One program with its arguments, after quote removal. An expansion stays as it was written. */
typedef struct {
    span_list argv;  /* never empty */
    span stdin_text; /* from the probe, a here-document or a piped echo; empty if unknown */
} invocation;

/* A string that a shell reads. One that a shell hands to another shell comes after that one. */
typedef struct {
    span text;
    sh_script parsed;
} shell_string;

/* What a limit kept from being followed. */
typedef struct {
    const char *reason; /* a clause about "it", the call */
    span text;          /* empty if any part of the call may be affected */
} process_omission;

typedef struct {
    VEC(invocation) invocations; /* a wrapper comes before the program that it starts */
    VEC(shell_string) strings;
    VEC(process_omission) left_out;
} process_tree;

/* Empty unless `p` is a SINK_SHELL or SINK_ARGV. A command that does not parse is left out. */
process_tree process_tree_of(const probe *p, arena *a);

/* Source that an interpreter or a database client is given to run. */
typedef struct {
    sink_kind kind; /* SINK_CODE or SINK_SQL */
    span grammar;   /* the name of a code_grammar or of an SQL dialect */
    span text;
} inline_program;

typedef VEC(inline_program) inline_program_list;

/* Each inline program of each invocation of `p`: python -c, node -e, psql -c, standard input... */
inline_program_list process_inline_programs(const probe *p, arena *a);

/* The call as one line for a report: the shell string, or the arguments joined by spaces. */
span process_text(const probe *p, arena *a);

#endif
