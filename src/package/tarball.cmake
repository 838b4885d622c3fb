# Packs the npm tarball into `build`. It is laid out as an install from git is, but its perch is
# `program`, which has `archives` linked in and needs no library of the system's beyond glibc.
cmake_minimum_required(VERSION 3.25)

# Runs a command that must succeed, and sets `printed`.
function(run)
  execute_process(COMMAND ${ARGN} OUTPUT_VARIABLE printed OUTPUT_STRIP_TRAILING_WHITESPACE
                  COMMAND_ERROR_IS_FATAL ANY)
  set(printed "${printed}" PARENT_SCOPE)
endfunction()

set(stage ${build}/npm)
set(prefix ${stage}/build)
file(REMOVE_RECURSE ${stage})
run(${CMAKE_COMMAND} --install ${build} --prefix ${prefix})
file(COPY_FILE ${program} ${prefix}/bin/perch)
file(COPY ${source}/README.md ${source}/LICENSE DESTINATION ${stage})
file(COPY ${source}/src/package/perch.bin DESTINATION ${stage}/src/package)
file(COPY ${source}/src/host/api/perch.d.ts DESTINATION ${stage}/src/host/api)

file(READ ${source}/package.json manifest)
foreach(key scripts workspaces prettier devDependencies)
  string(JSON manifest REMOVE "${manifest}" ${key})
endforeach()
file(WRITE ${stage}/package.json "${manifest}\n")

# npm leaves links out, so each library is copied under the name that the loader asks for.
file(GET_RUNTIME_DEPENDENCIES EXECUTABLES ${program} RESOLVED_DEPENDENCIES_VAR libraries
     PRE_EXCLUDE_REGEXES "^ld-" "^lib(c|m|dl|rt|pthread|resolv)\\.so")
file(MAKE_DIRECTORY ${prefix}/libexec/perch/lib)
foreach(library ${libraries})
  get_filename_component(name ${library} NAME)
  file(COPY_FILE ${library} ${prefix}/libexec/perch/lib/${name})
endforeach()

# For perch.bin, which tells by the loader whether this perch can run.
run(readelf --string-dump=.interp ${program})
string(REGEX MATCH "/[^\n]+" loader "${printed}")
cmake_host_system_information(RESULT machine QUERY OS_PLATFORM)
file(WRITE ${prefix}/libexec/perch/system "${loader} Linux ${machine} with glibc\n")

# Each C library's licence, as its Debian package states it.
set(packages)
foreach(library ${archives} ${libraries})
  file(REAL_PATH ${library} library)
  string(REGEX MATCH "/[^/]+/[^/]+$" ending ${library})
  run(dpkg-query --search *${ending})
  string(REGEX MATCH "^[^:]+" package "${printed}")
  list(APPEND packages ${package})
endforeach()
list(REMOVE_DUPLICATES packages)
set(text "\nThese C libraries are unchanged builds of the distribution's source packages named.\n")
foreach(package ${packages})
  run(dpkg-query --show "--showformat=\${source:Package} \${source:Version}\\n" ${package})
  string(REGEX MATCH "^[^\n]+" title "${printed}")
  file(READ /usr/share/doc/${package}/copyright terms)
  string(APPEND text "\n==== ${title} ====\n\n${terms}")
endforeach()
string(REGEX MATCHALL "/usr/share/common-licenses/[-.A-Za-z0-9]*[A-Za-z0-9]" cited "${text}")
list(REMOVE_DUPLICATES cited)
foreach(path ${cited})
  file(READ ${path} terms)
  string(APPEND text "\n==== ${path} ====\n\n${terms}")
endforeach()
file(APPEND ${prefix}/share/doc/perch/copyright "${text}")

run(npm pack --loglevel=error --pack-destination ${build} WORKING_DIRECTORY ${stage})
