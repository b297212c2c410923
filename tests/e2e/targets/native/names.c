/* A library with names of its own that glibc has too. */
int error;

int warn(int level)
{
    return error = level;
}
