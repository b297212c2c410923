/* A campaign's folder, from --out. docs/fuzzing.md describes what is in it. */
#ifndef NYX_FUZZ_FOLDER_H
#define NYX_FUZZ_FOLDER_H

#include "model/target.h"

enum { CAMPAIGN_SCHEMA = 1 };

/* Which folder, under `out`, each target has or is to have. */
typedef struct {
    const char *out;
    const char **folders;
    span index; /* the new text of its index, or empty if that stays */
} folder_plan;

/* Only reads. A folder that is no campaign, or is another target's, is an error. */
bool folder_read(folder_plan *plan, const char *out, const target_list *targets, arena *a,
                 error *err);
bool folder_write(const folder_plan *plan, error *err);

/* One instance's place in a target's folder. */
typedef struct {
    const char *folder, *name, *seeds;
    bool reaching_inputs; /* it is AFL++'s main instance */
    bool resumes;         /* it has a queue already */
    int lock;             /* the caller's to close */
} seat;

/* Takes the first place that no running instance, on any machine, has. */
bool folder_take_seat(seat *out, const char *folder, arena *a, error *err);

#endif
