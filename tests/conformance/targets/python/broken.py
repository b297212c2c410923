import a_module_that_is_missing


def run(text):
    return a_module_that_is_missing.run(text)
