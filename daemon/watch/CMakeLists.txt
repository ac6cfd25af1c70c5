pagewarm_library(watch api library loop engine scan storage trace warm)
