import os


def ping(host):
    os.system("echo ping " + host)
