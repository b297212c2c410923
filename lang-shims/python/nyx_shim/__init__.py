"""The Python shim of nyx-dyn.

Its folder is read-only, so every start compiles what it imports. Modules for rarer work are
imported when first needed, and none imports a large part of the standard library at its top.
"""
