project(@name@ LANGUAGES CXX)
