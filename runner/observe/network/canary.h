/* Finds decoy secrets in what a target sent, through the usual encodings. Pure. */
#ifndef NYX_OBSERVE_NETWORK_CANARY_H
#define NYX_OBSERVE_NETWORK_CANARY_H

#include "model/network.h"

/* Bit i stands for decoy i. */
typedef uint32_t decoy_set;

/*
 * The decoys of which `text` holds a dozen characters or so: as they are, or in base64, hex,
 * percent-encoding or gzip, one inside another too, in any case, and split by dots or line breaks.
 */
decoy_set canary_find(const network_settings *n, span text);

/* The same. Sets `*cut` if `text` has more layers or compressed streams than are undone. */
decoy_set canary_search(bool *cut, const network_settings *n, span text);

#endif
