import os

import a_package_that_is_not_installed


def run(name):
    os.system("echo " + name)  # alert: 78 unloadable
