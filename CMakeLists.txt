cmake_minimum_required(VERSION 3.25)

# package.json is the one source of perch's version and of the esbuild that it drives.
file(READ package.json manifest)
string(JSON perch_version GET "${manifest}" version)
string(JSON esbuild_version GET "${manifest}" devDependencies esbuild)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS package.json)

project(perch VERSION ${perch_version} LANGUAGES C)

option(PERCH_TESTS "Build the unit tests" OFF)
option(PERCH_SANITIZE "Build with ASan and UBSan" OFF)

set(CMAKE_C_STANDARD 11)
set(CMAKE_C_STANDARD_REQUIRED ON)
set(CMAKE_C_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(libexec ${CMAKE_BINARY_DIR}/libexec/perch)

add_compile_definitions(_GNU_SOURCE PERCH_VERSION="${perch_version}"
                        ESBUILD_VERSION="${esbuild_version}")
add_compile_options(-Wall -Wextra -Wshadow -Wformat=2 -Wstrict-prototypes -Wmissing-prototypes
                    -Wno-unused-parameter -Wno-missing-field-initializers)
add_link_options(-Wl,--as-needed)
include_directories(src .)
if(PERCH_SANITIZE)
  add_compile_options(-fsanitize=address,undefined -fno-sanitize-recover=all -fno-omit-frame-pointer)
  add_link_options(-fsanitize=address,undefined)
endif()

find_package(PkgConfig REQUIRED)
pkg_check_modules(glib REQUIRED IMPORTED_TARGET glib-2.0>=2.74)
pkg_check_modules(cjson REQUIRED IMPORTED_TARGET libcjson)
pkg_check_modules(xxhash REQUIRED IMPORTED_TARGET libxxhash)
pkg_check_modules(git2 REQUIRED IMPORTED_TARGET libgit2)
pkg_check_modules(yaml REQUIRED IMPORTED_TARGET yaml-0.1)
pkg_check_modules(ncurses REQUIRED IMPORTED_TARGET ncursesw)

# One library per folder. USES is all that the folder may include; `./dev lint` holds it to that.
function(perch_library folder)
  cmake_parse_arguments(arg "" "" "USES;NEEDS" ${ARGN})
  get_filename_component(name ${folder} NAME)
  file(GLOB sources CONFIGURE_DEPENDS ${folder}/*.c)
  list(FILTER sources EXCLUDE REGEX "_main\\.c$")
  add_library(${name} STATIC ${sources})
  target_link_libraries(${name} PUBLIC ${arg_USES} ${arg_NEEDS})
  set(perch_libraries ${perch_libraries} ${name} PARENT_SCOPE)
endfunction()

perch_library(src/base NEEDS PkgConfig::glib PkgConfig::cjson PkgConfig::xxhash m)
perch_library(src/event USES base)
perch_library(src/config USES base NEEDS PkgConfig::yaml)
perch_library(src/git USES base NEEDS PkgConfig::git2)
perch_library(src/script USES base config)
perch_library(src/project USES base config git script)
perch_library(src/resolve USES base)
perch_library(src/compile USES base resolve)
perch_library(src/program USES base resolve compile)
perch_library(src/tree USES base event)
perch_library(src/store USES base event tree)
perch_library(src/impact USES base git resolve compile store)
perch_library(src/explain USES base event git resolve program tree store impact)
perch_library(src/schedule USES base event)
perch_library(src/trace USES base resolve)
perch_library(src/exec USES base event config script resolve compile program trace)
perch_library(watch USES base)
perch_library(src/select USES base event config tree schedule)
perch_library(src/coverage USES base event config project resolve tree)
perch_library(src/scan USES base event config script project program tree exec coverage)
perch_library(src/loop USES base event config git script project resolve compile program tree store schedule
              impact explain exec watch select coverage scan)
perch_library(src/control USES base event tree)
perch_library(src/report USES base event tree)
perch_library(ui USES base event config tree NEEDS PkgConfig::ncurses)
perch_library(src/app USES base event config git script project resolve program tree store exec
              impact select coverage scan loop control report ui)

# The children's side: the supervisor, esbuild, the host bundles and the themes.
add_executable(supervisor src/base/supervisor_main.c src/base/os_linux.c)
set_target_properties(supervisor PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${libexec})
configure_file(src/script/node.sh ${libexec}/shim/node COPYONLY)

# The traced side. It runs within other people's programs, so it has no sanitizers, and the preload
# links no library.
set(joining src/trace/join.c src/trace/calls.c)
file(GLOB preload_sources CONFIGURE_DEPENDS src/preload/*.c)
add_executable(launcher src/trace/launch_main.c ${joining})
add_executable(helper src/script/helper_main.c src/base/os_linux.c)
set_target_properties(helper PROPERTIES OUTPUT_NAME script)
add_library(addon MODULE src/trace/addon_main.c ${joining})
add_library(preload MODULE ${preload_sources})
file(GLOB forking CONFIGURE_DEPENDS src/fork/*.c)
add_library(forker MODULE ${forking} src/base/os_linux.c)
target_compile_options(forker PRIVATE -fcf-protection=none)
set_target_properties(forker PROPERTIES OUTPUT_NAME fork PREFIX "" SUFFIX .node)
set_target_properties(launcher PROPERTIES OUTPUT_NAME trace)
set_target_properties(addon PROPERTIES OUTPUT_NAME trace PREFIX "" SUFFIX .node)
set_target_properties(preload PROPERTIES OUTPUT_NAME perch-trace)
foreach(target launcher helper addon preload forker)
  target_compile_options(${target} PRIVATE -fno-sanitize=all -fvisibility=hidden)
  target_link_options(${target} PRIVATE -fno-sanitize=all)
  set_target_properties(${target} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${libexec}
                        LIBRARY_OUTPUT_DIRECTORY ${libexec})
endforeach()
target_compile_options(preload PRIVATE -fno-stack-protector -U_FORTIFY_SOURCE)
target_link_options(preload PRIVATE -nostdlib)
target_link_options(addon PRIVATE LINKER:-z,nodelete)

file(GLOB esbuild ${CMAKE_SOURCE_DIR}/node_modules/@esbuild/linux-*/bin/esbuild)
if(NOT esbuild)
  message(FATAL_ERROR "esbuild is not installed. Run `npm ci` first, or use `./dev build`.")
endif()
file(COPY ${esbuild} DESTINATION ${libexec})

file(GLOB host_entries CONFIGURE_DEPENDS src/host/entry/*.ts)
file(GLOB_RECURSE host_sources CONFIGURE_DEPENDS src/host/*.ts src/host/*.css)

# Code for browsers and workerd. What it asks of Node is in portable/sandbox/node-shims.ts.
file(GLOB sandbox_libraries CONFIGURE_DEPENDS src/host/entry/portable/*.ts)
file(GLOB sandbox_scripts CONFIGURE_DEPENDS src/host/portable/sandbox/runtime.ts src/host/web/pages/*.*)
set(for_sandboxes --bundle --platform=browser --target=es2022 --minify-whitespace --log-level=warning
               --entry-names=[name] --outdir=${libexec}/portable)
file(GLOB themes CONFIGURE_DEPENDS themes/*)
add_custom_command(
  OUTPUT libexec.stamp
  COMMAND ${esbuild} ${host_entries} --bundle --platform=node --target=node20.19 --format=cjs
          --out-extension:.js=.cjs --outdir=${libexec} --log-level=warning
          --external:@babel/preset-typescript --log-override:require-resolve-not-external=silent
          --metafile=host.meta.json
  COMMAND ${CMAKE_COMMAND} -E copy_directory
          ${CMAKE_SOURCE_DIR}/node_modules/istanbul-reports/lib/html/assets ${libexec}/assets
  COMMAND ${CMAKE_COMMAND} -E copy ${CMAKE_SOURCE_DIR}/src/host/api/perch.d.ts ${libexec}
  COMMAND ${esbuild} ${sandbox_scripts} ${for_sandboxes} --format=iife --metafile=scripts.meta.json
  COMMAND ${esbuild} ${sandbox_libraries} ${for_sandboxes} --format=cjs --define:global=globalThis
          --external:node:* --external:graceful-fs --external:module --external:path --external:url
          --external:os --external:tty --external:timers --external:timers/promises
          --external:process --external:util/types --metafile=libraries.meta.json
  COMMAND ${CMAKE_COMMAND} -E copy_directory ${CMAKE_SOURCE_DIR}/themes ${libexec}/themes
  COMMAND ${CMAKE_COMMAND} -E touch libexec.stamp
  DEPENDS ${host_sources} ${themes} package-lock.json
  COMMENT "Bundling the host"
  VERBATIM)
add_custom_target(libexec ALL DEPENDS libexec.stamp supervisor launcher helper addon preload forker)

add_executable(perch src/app/perch_main.c)
target_link_libraries(perch app)
set(no_certificates LINKER:--defsym=mbedtls_x509_crt_parse_file=git_trust_no_certificates)
target_link_options(perch PRIVATE ${no_certificates})
add_dependencies(perch libexec)
set_target_properties(perch PROPERTIES RUNTIME_OUTPUT_DIRECTORY bin)

include(src/package/install.cmake)

# Each tests/unit/*_test.c is a program. They sit one level down, as perch does, to find libexec.
if(PERCH_TESTS)
  pkg_check_modules(cmocka REQUIRED IMPORTED_TARGET cmocka)
  file(GLOB unit_tests CONFIGURE_DEPENDS tests/unit/*_test.c)
  add_library(support STATIC tests/unit/support.c)
  target_link_libraries(support PUBLIC PkgConfig::glib PkgConfig::cmocka)
  foreach(source ${unit_tests})
    get_filename_component(name ${source} NAME_WE)
    add_executable(${name} ${source})
    target_link_libraries(${name} support ${perch_libraries})
    add_dependencies(${name} libexec)
    set_target_properties(${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY unit)
  endforeach()
  add_subdirectory(tests/fuzz)
endif()
