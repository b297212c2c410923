/* Finds the secrets among a target's settings, and makes them known to model/secret.h. */
#ifndef NYX_MODEL_SECRET_SETTINGS_H
#define NYX_MODEL_SECRET_SETTINGS_H

#include "model/target.h"

/* All but its decoys and its variables. `object` describes it in a manifest. */
void secret_add_settings(const target *t, const json *object);

/*
 * A target's object in a manifest, with stand-ins for the secrets in its example values, and the
 * reverse, which sets `t->unset_secret`. Each is `object` itself if nothing changes.
 */
const json *secret_seal_settings(const json *object, const char *project, arena *a);
const json *secret_unseal_settings(const json *object, target *t, arena *a);

/* Those of a command line: a password in a URL, or the value of an option such as --token. */
void secret_add_words(const string_list *argv);

#endif
