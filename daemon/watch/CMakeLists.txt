pagewarm_library(watch api library loop plan scan storage trace warm)
