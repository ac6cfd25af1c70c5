# tools/install-deps.sh installs all of these.
find_package(Threads REQUIRED)
find_package(PkgConfig REQUIRED)
find_package(Boost 1.81 CONFIG REQUIRED)
find_package(CLI11 REQUIRED)
find_package(fmt REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(simdjson REQUIRED)
find_package(spdlog REQUIRED)
find_package(ZLIB REQUIRED)
find_path(TL_EXPECTED_INCLUDE_DIR tl/expected.hpp REQUIRED)

# Each becomes the target PkgConfig::NAME.
foreach(name libarchive libcrypt libcurl libsodium libsystemd libutf8proc libuv mount sqlite3)
  pkg_check_modules(${name} REQUIRED IMPORTED_TARGET ${name})
endforeach()

# Without it there is no pagewarm-rehearse, and video and audio are read ahead but not held.
pkg_check_modules(libavformat IMPORTED_TARGET libavformat libavcodec libavutil)
