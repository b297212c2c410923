/* Who last changed one line. */
#include "base/file.h"
#include "base/path.h"
#include "vcs/library.h"

#include <sys/stat.h>
#include <time.h>

enum { MAX_SOURCE_BYTES = 8 << 20 };

typedef struct {
    int today, committed; /* a line's two numbers; the second is 0 if it is not committed */
} line_map;

static int follow_hunk(const git_diff_delta *delta, const git_diff_hunk *hunk, void *payload)
{
    (void)delta;
    line_map *map = payload;
    /* A hunk that only removes is numbered by the line before it. */
    int first = hunk->new_start + (hunk->new_lines == 0);
    if (map->committed && map->today >= first)
        map->committed = map->today < first + hunk->new_lines
                             ? 0
                             : map->committed + hunk->old_lines - hunk->new_lines;
    return 0;
}

/* The number that the work tree's `line` has in HEAD, or 0. */
static size_t committed_line(repository *repo, const char *path, unsigned line)
{
    SCOPED_ARENA a = {0};
    const git_diff_options options = {.version = GIT_DIFF_OPTIONS_VERSION,
                                      .flags = GIT_DIFF_IGNORE_WHITESPACE_EOL};
    const char *file = path_join(&a, repo->top, path);
    git_blob *blob = library_blob(repo->git, "HEAD", path);
    line_map map = {(int)line, (int)line};
    struct stat found;
    span text;
    error ignored;
    bool ok = blob && stat(file, &found) == 0 && S_ISREG(found.st_mode) &&
              file_read(&text, file, MAX_SOURCE_BYTES, &a, &ignored) && line <= text.len &&
              git.diff_blob_to_buffer(blob, path, text.ptr, text.len, path, &options, NULL, NULL,
                                      follow_hunk, NULL, &map) == 0;
    /* libgit2 trusts the number, which a target's record supplied. */
    int lines = 0;
    for (span rest = ok ? library_content(blob) : (span){0}; rest.len; lines++)
        span_cut(&rest, '\n');
    git.blob_free(blob);
    return map.committed > 0 && map.committed <= lines ? (size_t)map.committed : 0;
}

static blame describe(repository *repo, const git_oid *id, arena *a)
{
    git_commit *commit;
    if (git.commit_lookup(&commit, repo->git, id) != 0)
        return (blame){0};
    const git_signature *author = git.commit_author(commit);
    time_t local = author->when.time + (time_t)author->when.offset * 60;
    struct tm day = {0};
    gmtime_r(&local, &day);
    blame found = {
        .commit = library_hex(id, a),
        .author = arena_string(a, span_of(author->name)),
        .date = arena_printf(a, "%04d-%02d-%02d", day.tm_year + 1900, day.tm_mon + 1, day.tm_mday),
        .summary = arena_string(a, span_of(git.commit_summary(commit))),
    };
    git.commit_free(commit);
    return found;
}

typedef struct {
    repository *repo;
    const char *path;
    unsigned line;
} blame_request;

/* Answers with a commit's id, or with nothing if none is known. */
static bool find_commit(buf *answer, void *context, error *err)
{
    (void)err;
    const blame_request *asked = context;
    git_repository *repo = asked->repo->git;
    size_t at = committed_line(asked->repo, asked->path, asked->line);
    git_blame_options options = {
        .version = GIT_BLAME_OPTIONS_VERSION, .min_line = at, .max_line = at};
    git_blame *history;
    if (at == 0 || git.blame_file(&history, repo, asked->path, &options) != 0)
        return true;
    const git_blame_hunk *hunk = git.blame_get_hunk_byline(history, at);
    /* Where a shallow clone's history ends, the true author is not known. */
    if (hunk && !(hunk->boundary && git.repository_is_shallow(repo) == 1))
        buf_text(answer, git.oid_tostr_s(&hunk->final_commit_id));
    git.blame_free(history);
    return true;
}

blame vcs_blame(repository *repo, const char *path, unsigned line, arena *a)
{
    SCOPED_ARENA own = {0};
    span commit;
    git_oid id;
    error ignored;
    bool known =
        library_apart(&commit, find_commit, &(blame_request){repo, path, line}, &own, &ignored) &&
        git.oid_fromstr(&id, arena_string(&own, commit)) == 0;
    return known ? describe(repo, &id, a) : (blame){0};
}
