# Each NAME_fuzz.c is a libFuzzer target. Any build with tests compiles them, so that they keep up
# with the code. Only that of tests/fuzz/run, which uses clang, can link them.
option(PERCH_FUZZ "Link the fuzz targets with libFuzzer" OFF)

file(GLOB targets CONFIGURE_DEPENDS *_fuzz.c)
set(shared support.c fake_child.c fake_job.c)
set(libraries control select coverage project git store exec program compile resolve tree ui config event base)

if(NOT PERCH_FUZZ)
  add_library(fuzz_targets OBJECT ${targets} ${shared})
  target_link_libraries(fuzz_targets PRIVATE ${libraries})
  return()
endif()

# clang takes a g_autoptr that only frees or unlocks for unused.
foreach(library ${libraries})
  target_compile_options(${library} PUBLIC -Wno-unused-variable)
endforeach()

foreach(source ${targets})
  get_filename_component(name ${source} NAME_WE)
  add_executable(${name} ${source} ${shared})
  target_link_libraries(${name} ${libraries} -fsanitize=fuzzer)
  set_target_properties(${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_BINARY_DIR}/bin)
endforeach()
target_link_options(cache_fuzz PRIVATE -Wl,--wrap=sealed_read)
add_dependencies(theme_fuzz libexec)
