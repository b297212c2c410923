/* The merge base, also in a shallow clone, whose missing parents stop libgit2's own search. */
#include "base/set.h"
#include "vcs/library.h"

#include <string.h>

typedef struct {
    VEC(git_oid) commits; /* nearest first */
    key_set seen;
} ancestry;

static uint64_t key_of(const git_oid *id)
{
    return span_hash(0, span_of(git.oid_tostr_s(id)));
}

static void add_parents(ancestry *line, git_repository *repo, git_oid child, arena *a)
{
    git_commit *commit;
    if (git.commit_lookup(&commit, repo, &child) != 0)
        return;
    for (unsigned i = 0; i < git.commit_parentcount(commit); i++) {
        const git_oid *parent = git.commit_parent_id(commit, i);
        git_commit *present = NULL;
        if (set_add(a, &line->seen, key_of(parent)) &&
            git.commit_lookup(&present, repo, parent) == 0)
            VEC_PUSH(a, &line->commits, *parent);
        git.commit_free(present);
    }
    git.commit_free(commit);
}

static ancestry ancestry_of(git_repository *repo, const git_oid *tip, arena *a)
{
    ancestry line = {0};
    set_add(a, &line.seen, key_of(tip));
    VEC_PUSH(a, &line.commits, *tip);
    for (size_t i = 0; i < line.commits.len; i++)
        add_parents(&line, repo, line.commits.items[i], a);
    return line;
}

/* A common ancestor that is no parent of another. */
static bool shallow_base(git_oid *out, git_repository *repo, const git_oid *x, const git_oid *y)
{
    SCOPED_ARENA a = {0};
    ancestry ours = ancestry_of(repo, x, &a);
    ancestry theirs = ancestry_of(repo, y, &a);
    ancestry older = {0};
    for (size_t i = 0; i < ours.commits.len; i++)
        if (set_has(&theirs.seen, key_of(&ours.commits.items[i])))
            add_parents(&older, repo, ours.commits.items[i], &a);
    for (size_t i = 0; i < ours.commits.len; i++) {
        *out = ours.commits.items[i];
        if (set_has(&theirs.seen, key_of(out)) && !set_has(&older.seen, key_of(out)))
            return true;
    }
    return false;
}

static bool resolve(git_oid *out, git_repository *repo, const char *ref)
{
    git_object *named = NULL;
    git_object *commit = NULL;
    bool found = git.revparse_single(&named, repo, ref) == 0 &&
                 git.object_peel(&commit, named, GIT_OBJECT_COMMIT) == 0;
    if (found)
        *out = *git.object_id(commit);
    git.object_free(commit);
    git.object_free(named);
    return found;
}

/* The command that brings `ref` and its history here. A one-branch clone needs both names. */
static const char *fetch_command(const char *ref, bool shallow, arena *a)
{
    const char *fetch = shallow ? "git fetch --unshallow origin" : "git fetch origin";
    const char *name = arena_string(a, (span){ref, strcspn(ref, "~^@")});
    size_t length = strlen(name);
    if (length == 0 || strcmp(name, "HEAD") == 0)
        return fetch;
    if (length >= 7 && strspn(name, "0123456789abcdef") == length)
        return length >= 40 ? arena_printf(a, "%s %s", fetch, name) : fetch;
    if (span_starts(span_of(name), SPAN("origin/")))
        return arena_printf(a, "%s %s:refs/remotes/%s", fetch, name + strlen("origin/"), name);
    return arena_printf(a, "%s %s:%s", fetch, name, name);
}

typedef struct {
    repository *repo;
    const char *ref;
} base_request;

static bool find_base(buf *answer, void *context, error *err)
{
    const base_request *asked = context;
    repository *repo = asked->repo;
    const char *ref = asked->ref;
    arena *a = answer->arena;
    bool shallow = git.repository_is_shallow(repo->git) == 1;
    git_oid head;
    git_oid other;
    git_oid base;
    if (!resolve(&head, repo->git, "HEAD"))
        return error_set(err, "the repository has no commit yet; make one with: git commit");
    if (!resolve(&other, repo->git, ref)) {
        const char *remote = arena_printf(a, "origin/%s", ref);
        return error_set(
            err, "\"%s\" names no commit in this %s; check its spelling, or run: %s%s", ref,
            shallow ? "shallow clone" : "repository", fetch_command(ref, shallow, a),
            resolve(&other, repo->git, remote) ? arena_printf(a, "\nor use %s", remote) : "");
    }
    if (shallow && !shallow_base(&base, repo->git, &head, &other))
        return error_set(err,
                         "this shallow clone lacks the commit where HEAD and %s parted; run: "
                         "git fetch --unshallow\n(in actions/checkout, set fetch-depth: 0; in "
                         "GitLab CI, GIT_DEPTH: 0)",
                         ref);
    if (!shallow && git.merge_base(&base, repo->git, &head, &other) != 0)
        return error_set(err,
                         "HEAD and %s have no commit in common (%s); name the branch that this "
                         "one started from, which `git branch --all` lists",
                         ref, library_complaint());
    buf_text(answer, git.oid_tostr_s(&base));
    return true;
}

bool vcs_merge_base(const char **out, repository *repo, const char *ref, arena *a, error *err)
{
    SCOPED_ARENA own = {0};
    span base;
    if (!library_apart(&base, find_base, &(base_request){repo, ref}, &own, err))
        return false;
    *out = arena_string(a, base);
    return true;
}
