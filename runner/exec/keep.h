/* Copies for a result, without secrets and without what differs from run to run. */
#ifndef NYX_EXEC_KEEP_H
#define NYX_EXEC_KEEP_H

#include "exec/target_run.h"

/* A copy for the result, with what differs from run to run taken out. */
span outcome_keep(target_run *e, span text);
frame outcome_keep_frame(target_run *e, const frame *place);
const execution *outcome_keep_record(target_run *e, const execution *record);

/*
 * outcome_keep is for data. These are for a name of the code's, such as a route or a parameter, and
 * for a source file's path. Ids rest on them, so a word stays that is also someone's password.
 */
span outcome_keep_name(target_run *e, span text);
span outcome_keep_path(target_run *e, span text);

/* For an input that is to run again: a secret becomes a stand-in that names it. */
span outcome_keep_sealed(target_run *e, span text);

#endif
