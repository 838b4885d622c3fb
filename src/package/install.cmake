# What perch is once installed: build/share, the install rules, the .deb and the npm tarball.
set(share ${CMAKE_BINARY_DIR}/share)
set(here ${CMAKE_CURRENT_LIST_DIR})
set(shared_files)

# Makes the file `name` under share/ from what a command prints.
function(perch_share name)
  get_filename_component(folder ${share}/${name} DIRECTORY)
  add_custom_command(
    OUTPUT ${share}/${name}
    COMMAND ${CMAKE_COMMAND} -E make_directory ${folder}
    COMMAND ${ARGN} > ${share}/${name}
    DEPENDS ${ARGV1}
    COMMENT "Writing share/${name}"
    VERBATIM)
  set(shared_files ${shared_files} ${share}/${name} PARENT_SCOPE)
endfunction()

add_executable(man_page src/config/man_page_main.c)
target_link_libraries(man_page config)

perch_share(man/man1/perch.1 man_page)
perch_share(bash-completion/completions/perch perch completions bash)
perch_share(zsh/site-functions/_perch perch completions zsh)
perch_share(fish/vendor_completions.d/perch.fish perch completions fish)
perch_share(perch/perchrc.schema.json perch schema)

file(GLOB pages CONFIGURE_DEPENDS docs/*.md docs/*.svg docs/*.json)
file(GLOB inner_pages CONFIGURE_DEPENDS docs/dev/*.md)
add_custom_command(
  OUTPUT ${share}/doc/perch/copyright
  COMMAND ${CMAKE_COMMAND} -E make_directory ${share}/doc/perch
  COMMAND ${CMAKE_COMMAND} -E copy ${pages} ${share}/doc/perch
  COMMAND ${CMAKE_COMMAND} -E copy_directory ${CMAKE_SOURCE_DIR}/docs/bazel ${share}/doc/perch/bazel
  COMMAND ${CMAKE_COMMAND} -E copy_directory ${CMAKE_SOURCE_DIR}/docs/dev ${share}/doc/perch/dev
  COMMAND ${CMAKE_COMMAND} -Dsource=${CMAKE_SOURCE_DIR} -Doutput=${share}/doc/perch/copyright
          -P ${here}/licences.cmake
  DEPENDS libexec libexec.stamp ${pages} ${inner_pages} ${here}/licences.cmake ${here}/go-licence.txt LICENSE
  COMMENT "Gathering the manual and the licences"
  VERBATIM)
add_custom_target(share ALL DEPENDS ${shared_files} ${share}/doc/perch/copyright)

# The folders' names are fixed, since perch finds libexec from its own path.
install(TARGETS perch DESTINATION bin)
install(DIRECTORY ${libexec} DESTINATION libexec USE_SOURCE_PERMISSIONS)
install(DIRECTORY ${share} DESTINATION .)

set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_DIRECTORY ${CMAKE_BINARY_DIR})
set(CPACK_PACKAGE_CONTACT "The perch authors")
string(JSON CPACK_PACKAGE_DESCRIPTION_SUMMARY GET "${manifest}" description)
set(CPACK_DEBIAN_PACKAGE_DESCRIPTION
    "It runs Mocha, Vitest, Jest and node:test suites, and reruns what each save affects.")
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
# Not a dependency: Node often comes from a version manager, and Debian 12's own is too old.
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "nodejs (>= 20.19)")
set(CPACK_DEBIAN_COMPRESSION_TYPE zstd)
set(CPACK_STRIP_FILES ON)
set(CPACK_PRE_BUILD_SCRIPTS ${here}/debian.cmake)
include(CPack)

# The tarball's perch. Linking its libraries in spares each start the loading of some twenty.
# Those in `kept_shared` are glibc's, or travel beside it: GLib, whose licence asks that it can be
# replaced, the PCRE2 that GLib loads, and whatever the distribution has no archive of.
set(kept_shared m dl rt pthread glib-2.0 pcre2-8)
pkg_check_modules(ssh2 QUIET libssh2)
set(archives)
set(standalone_libraries)
foreach(name ${git2_STATIC_LIBRARIES} ${ssh2_STATIC_LIBRARIES} ${yaml_STATIC_LIBRARIES}
             ${xxhash_STATIC_LIBRARIES} ${ncurses_STATIC_LIBRARIES} ${cjson_LIBRARIES}
             ${glib_STATIC_LIBRARIES})
  find_library(archive_${name} lib${name}.a)
  find_library(library_${name} ${name})
  if(archive_${name} AND NOT name IN_LIST kept_shared)
    list(APPEND archives ${archive_${name}})
  elseif(library_${name})
    list(APPEND standalone_libraries -l${name})
  endif()
endforeach()
list(REMOVE_DUPLICATES archives)
list(TRANSFORM perch_libraries REPLACE ".+" "$<TARGET_FILE:\\0>" OUTPUT_VARIABLE own_archives)

# libgit2 wants these to log in to a remote, which perch never contacts. Kerberos has no archive.
set(kerberos GSS_C_NT_HOSTBASED_SERVICE gss_delete_sec_context gss_display_status gss_import_name
             gss_indicate_mechs gss_init_sec_context gss_release_buffer gss_release_name
             gss_release_oid_set)
list(TRANSFORM kerberos REPLACE ".+" "LINKER:--defsym=\\0=abort")

add_executable(standalone EXCLUDE_FROM_ALL src/app/perch_main.c)
add_dependencies(standalone app)
target_include_directories(standalone SYSTEM PRIVATE
                           $<TARGET_PROPERTY:app,INTERFACE_INCLUDE_DIRECTORIES>)
target_link_libraries(standalone -Wl,--start-group ${own_archives} ${archives} -Wl,--end-group
                      ${standalone_libraries})
# An RPATH, unlike a RUNPATH, holds for the libraries' own libraries. Children inherit neither.
# At a fixed address, OpenSSL's tables need no relocating at each start.
target_link_options(standalone PRIVATE -s -no-pie ${kerberos} ${no_certificates}
                    LINKER:--gc-sections,--disable-new-dtags)
set_target_properties(standalone PROPERTIES BUILD_WITH_INSTALL_RPATH ON
                      INSTALL_RPATH $ORIGIN/../libexec/perch/lib)

add_custom_target(
  tarball
  COMMAND ${CMAKE_COMMAND} -Dsource=${CMAKE_SOURCE_DIR} -Dbuild=${CMAKE_BINARY_DIR}
          -Dprogram=$<TARGET_FILE:standalone> "-Darchives=${archives}" -P ${here}/tarball.cmake
  DEPENDS standalone perch share
  COMMENT "Packing the npm tarball"
  VERBATIM)
