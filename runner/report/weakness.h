/* How a class of finding is named and ranked for people who do not know nyx-dyn's own names. */
#ifndef NYX_REPORT_WEAKNESS_H
#define NYX_REPORT_WEAKNESS_H

typedef struct {
    const char *title;
    const char *severity; /* 0.1 to 10.0, on the scale of CVSS */
    const char *description;
} weakness;

/* A class with no entry is titled by its name, which is borrowed, and ranked high. */
weakness weakness_of(const char *class_name);

#endif
