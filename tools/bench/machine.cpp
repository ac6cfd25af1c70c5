#include "tools/bench/machine.h"

#include <curl/curl.h>
#include <sys/utsname.h>

#include <algorithm>
#include <cstdlib>
#include <fstream>
#include <thread>

#include "base/escape.h"
#include "base/version.h"

namespace pagewarm::bench {

LoadMeter::Ticks LoadMeter::ticks() {
  std::ifstream stat("/proc/stat");
  std::string name;
  std::uint64_t user = 0, nice = 0, system = 0, idle = 0, iowait = 0, irq = 0, softirq = 0, steal = 0;
  stat >> name >> user >> nice >> system >> idle >> iowait >> irq >> softirq >> steal;
  return {user + nice + system + idle + iowait + irq + softirq + steal, idle + iowait};
}

Load LoadMeter::read() const {
  Load load;
  if (getloadavg(&load.average, 1) != 1) load.average = 0;
  const Ticks end = ticks();
  const double all = static_cast<double>(end.all) - static_cast<double>(start_.all);
  const double idle = static_cast<double>(end.idle) - static_cast<double>(start_.idle);
  constexpr double ticks_per_second = 100;
  if (all >= ticks_per_second * core_count()) load.cpu = std::clamp(100 * (1 - idle / all), 0.0, 100.0);
  return load;
}

unsigned core_count() { return std::max(1U, std::thread::hardware_concurrency()); }

std::map<std::string, std::string> machine_facts() {
  utsname system{};
  uname(&system);
  std::string governor = "none";  // As in most virtual machines.
  std::ifstream("/sys/devices/system/cpu/cpu0/cpufreq/scaling_governor") >> governor;
  return {{"host", printable(system.nodename)},    {"kernel", printable(system.release)},
          {"cores", std::to_string(core_count())}, {"governor", printable(governor)},
          {"version", std::string(version())},     {"libcurl", curl_version_info(CURLVERSION_NOW)->version}};
}

}  // namespace pagewarm::bench
