module Shop
  SHELL = 'echo'.freeze
end
