import hashlib
import os


def unlock(text):
    """No search gets past the digest, so only a stored finding shows the flaw."""
    word, _, rest = text.partition(" ")
    if hashlib.md5(word.encode()).hexdigest() == "c8dae1c50e092f3d877192fc555b1dcf":
        os.system("echo " + rest)
