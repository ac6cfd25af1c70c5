# Debian's libavformat brings about 200 MB of codecs, so only this program links it.
if(libavformat_FOUND)
  pagewarm_library(rehearse base PkgConfig::libavformat)
  pagewarm_program(pagewarm-rehearse rehearse)
endif()
