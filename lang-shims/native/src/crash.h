/* Recording where a fatal signal struck, unseen by the program. */
#ifndef NYX_NATIVE_CRASH_H
#define NYX_NATIVE_CRASH_H

/* Handles each of the signals for as long as the program leaves it to its default action. */
void crash_start(void);

#endif
