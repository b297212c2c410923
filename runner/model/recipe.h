/* All that it takes to try a finding again, on this or another copy of the code. */
#ifndef NYX_MODEL_RECIPE_H
#define NYX_MODEL_RECIPE_H

#include "model/corpus.h"
#include "model/observation.h"

typedef struct {
    stimulus input;
    size_t plants; /* how many paths it needs; the code says which, wherever it is checked out */
    bool twice;    /* the target uses an input only on the call after it */
} recipe_step;

typedef struct recipe {
    const char *class_name;
    predicate_list predicates; /* if there are none, the class's oracle judges */
    string_list params;        /* all that the target had, by which to follow a renamed one */
    VEC(recipe_step) earlier;
    recipe_step attack, control;
    recipe_step harmless;  /* the twin where the control gets to no sink; its marker may be empty */
    bool cold;             /* each input needs a fresh start */
    string_list leftovers; /* if there are any, removing them does as well; not stored */
    bool plant_on_open, plant_directories;
} recipe;

typedef VEC(const recipe *) recipe_list;

/*
 * What the parameter `name`, one of `before`, is called among `now`: the same, or else a new name
 * in its position. NULL if it is gone.
 */
const char *recipe_follow_parameter(const char *name, const string_list *before,
                                    const string_list *now);

#endif
