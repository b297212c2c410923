/* A decoy may leave on any input, a harmless one too, so every execution is looked at. */
#ifndef NYX_ENGINE_EXFILTRATION_H
#define NYX_ENGINE_EXFILTRATION_H

#include "engine/exam.h"

/* If a decoy left while the warm session ran `what`, proves that by a replay. */
void exfiltration_check(exam *e, const step *what, const observation *seen, arena *a);

#endif
