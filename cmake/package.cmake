# `cmake --install` and `cpack -G DEB`. The component "programs" is all that the container image takes.
include(GNUInstallDirs)

foreach(program pagewarmd pagewarm perf-report perf-bench)
  if(NOT TARGET ${program})
    continue()
  endif()
  install(TARGETS ${program} COMPONENT programs)

  # A man page is made by running its program.
  if(CMAKE_CROSSCOMPILING)
    continue()
  endif()
  # linux-perf owns the pages perf-report and perf-bench.
  string(REPLACE "perf-" "pagewarm-" page ${program})
  set(file ${PROJECT_BINARY_DIR}/man/${page}.1.gz)
  add_custom_command(OUTPUT ${file}
    COMMAND ${CMAKE_COMMAND} -E make_directory man
    COMMAND ${PROJECT_SOURCE_DIR}/tools/man-page.sh $<TARGET_FILE:${program}> ${page} > man/${page}.1
    COMMAND gzip -9nf man/${page}.1
    DEPENDS ${program} tools/man-page.sh
    VERBATIM)
  install(FILES ${file} DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
  list(APPEND man_pages ${file})
endforeach()
# pagewarmd looks for it in its own folder.
if(TARGET pagewarm-rehearse)
  install(TARGETS pagewarm-rehearse COMPONENT programs)
endif()
add_custom_target(man-pages ALL DEPENDS ${man_pages})
add_dependencies(programs man-pages)

install(FILES README.md TYPE DOC OPTIONAL)
install(DIRECTORY docs TYPE DOC)
install(FILES systemd/pagewarmd.service DESTINATION lib/systemd/system)
install(FILES systemd/pagewarm.sysusers DESTINATION lib/sysusers.d RENAME pagewarm.conf)

# The unit reads /etc/default under either system prefix. Settings that are already there stay.
install(CODE "set(settings [[${PROJECT_SOURCE_DIR}/systemd/pagewarm.default]])" CODE [[
  string(REGEX REPLACE "^/usr(/local)?$" "" root "${CMAKE_INSTALL_PREFIX}")
  if(NOT EXISTS "$ENV{DESTDIR}${root}/etc/default/pagewarm")
    file(INSTALL "${settings}" DESTINATION "${root}/etc/default" RENAME pagewarm)
  endif()
]])

set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_CONTACT "The pagewarm project <pagewarm@localhost>")
set(CPACK_PACKAGE_DESCRIPTION "\
pagewarmd keeps the start of what people will play or read next in memory, and
reads ahead of them, beside a server such as Jellyfin, audiobookshelf or Kavita
on the same mount. perf-report says where the time went when something was slow.
Holding video and audio needs the recommended libavformat.")
set(CPACK_PACKAGE_DIRECTORY ${PROJECT_BINARY_DIR})
set(CPACK_STRIP_FILES ON)
set(CPACK_INSTALL_DEFAULT_DIRECTORY_PERMISSIONS
    OWNER_READ OWNER_WRITE OWNER_EXECUTE GROUP_READ GROUP_EXECUTE WORLD_READ WORLD_EXECUTE)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_COMPRESSION_TYPE xz)
set(CPACK_DEBIAN_PACKAGE_SECTION net)
set(CPACK_PRE_BUILD_SCRIPTS ${CMAKE_CURRENT_LIST_DIR}/package_dependencies.cmake)
set(CPACK_DEBIAN_PACKAGE_DEPENDS "systemd | systemd-standalone-sysusers | systemd-sysusers")
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS ca-certificates)
set(CPACK_DEBIAN_PACKAGE_CONTROL_STRICT_PERMISSION ON)
file(GLOB CPACK_DEBIAN_PACKAGE_CONTROL_EXTRA ${PROJECT_SOURCE_DIR}/systemd/debian/*)
include(CPack)
