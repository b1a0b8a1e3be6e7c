add_subdirectory(sandbox)
add_subdirectory(scripts)
