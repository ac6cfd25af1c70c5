# cpack runs this on the files that it is about to pack. Its own search would make every program's libraries
# dependencies, but those that only pagewarm-rehearse needs are large, and comics work without them.
set(work ${CPACK_TOPLEVEL_DIRECTORY}/shlibdeps)
file(WRITE ${work}/debian/control "")
file(MAKE_DIRECTORY ${work}/DEBIAN)
file(COPY ${CPACK_TEMPORARY_DIRECTORY}${CPACK_PACKAGING_INSTALL_PREFIX}/bin DESTINATION ${work})
file(GLOB programs ${work}/bin/*)
file(GLOB helper ${work}/bin/pagewarm-rehearse)
list(REMOVE_ITEM programs "${helper}")
execute_process(COMMAND dpkg-shlibdeps -O -dDepends ${programs} -dRecommends ${helper}
  WORKING_DIRECTORY ${work} OUTPUT_VARIABLE found COMMAND_ERROR_IS_FATAL ANY)

foreach(field Depends Recommends)
  string(TOUPPER CPACK_DEBIAN_PACKAGE_${field} variable)
  if(found MATCHES "shlibs:${field}=([^\n]+)")
    string(APPEND ${variable} ", ${CMAKE_MATCH_1}")
  endif()
endforeach()
