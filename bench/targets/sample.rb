def query(name)
  "SELECT id FROM users WHERE name = '#{name.gsub("'", "''")}'"
end
