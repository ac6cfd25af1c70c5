# Builds for the processor that dpkg-architecture names, with Debian's cross compiler and libraries:
#
#   tools/install-deps.sh --arch=arm64
#   dpkg-architecture -a arm64 -c tools/build.sh --toolchain cmake/cross.cmake
if(NOT DEFINED ENV{DEB_HOST_GNU_TYPE})
  message(FATAL_ERROR "Name the processor, by running this under: dpkg-architecture -a arm64 -c")
endif()
set(CMAKE_SYSTEM_NAME Linux)
set(CMAKE_SYSTEM_PROCESSOR $ENV{DEB_HOST_GNU_CPU})
set(CMAKE_CXX_COMPILER $ENV{DEB_HOST_GNU_TYPE}-g++)
set(PKG_CONFIG_EXECUTABLE $ENV{DEB_HOST_GNU_TYPE}-pkg-config CACHE FILEPATH "")
