/* Creating the marked paths that the code asks about, so that it goes on to use them. */
#ifndef NYX_EXEC_PLANT_H
#define NYX_EXEC_PLANT_H

#include "exec/target_run.h"

typedef struct {
    bool on_open;     /* also where the code raised on opening the path */
    bool directories; /* whatever it asked for */
} planting;

/*
 * Where the code asked about a marked path, creates it in `s` and adds it to the
 * step. True if the step is worth running again.
 */
bool plant_asked(target_run *e, session *s, step *what, const observation *seen, planting how,
                 arena *a);

#endif
