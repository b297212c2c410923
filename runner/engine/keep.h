/* Copies for a result, without secrets and without what differs from run to run. */
#ifndef NYX_ENGINE_KEEP_H
#define NYX_ENGINE_KEEP_H

#include "engine/exam.h"

/*
 * exam_keep is for data. These are for a name of the code's, such as a route or a parameter, and
 * for a source file's path. Ids rest on them, so a word stays that is also someone's password.
 */
span exam_keep_name(exam *e, span text);
span exam_keep_path(exam *e, span text);

/* For an input that is to run again: a secret becomes a stand-in that names it. */
span exam_keep_sealed(exam *e, span text);
/* Fills those in. One that this checkout has no value for casts doubt on the target. */
span exam_unseal(exam *e, span text, arena *a);

#endif
