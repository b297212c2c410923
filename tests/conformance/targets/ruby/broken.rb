require 'a_library_that_is_missing'

def run(text)
  Missing.run(text)
end
