/* A decoy may leave on any input, a harmless one too, so every execution is looked at. */
#ifndef NYX_PROVE_EXFILTRATION_H
#define NYX_PROVE_EXFILTRATION_H

#include "exec/target_run.h"

/* If a decoy left while the warm session ran `what`, proves that by a replay. */
void exfiltration_check(target_run *e, const step *what, const observation *seen, arena *a);

#endif
