"""Start the worker. See ../PROTOCOL.md."""

import os
import sys

if __name__ == "__main__":
    if sys.hexversion < 0x03090000:
        sys.exit("nyx-dyn needs Python 3.9 or later, and this is " + sys.version.split()[0])

    # The project is left off the path meanwhile, so that it cannot stand in for what we import.
    here, library = os.path.dirname(os.path.realpath(__file__)), os.path.dirname(os.__file__)
    path = [each for each in sys.path if each != here]
    sys.path[:] = [here] + [each for each in path if each.startswith(library)]
    from nyx_shim import worker

    sys.path[:] = path
    worker.serve()
