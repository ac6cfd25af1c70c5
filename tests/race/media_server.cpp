#include "tests/race/media_server.h"

#include <algorithm>
#include <stdexcept>

namespace pagewarm::race {

std::vector<servers::Entry> MediaServer::listed_titles(const std::filesystem::path& library) const {
  const auto is_elsewhere = [&](const servers::Entry& entry) { return !entry.path.starts_with(library.string()); };
  servers::Client client(address(), 0);
  const std::unique_ptr<servers::Source> source = address().kind->open(client);
  std::vector<servers::Entry> titles = source->added();
  std::erase_if(titles, is_elsewhere);
  titles.resize(std::min(titles.size(), servers::Source::max_recent));
  for (servers::Entry& entry : titles) entry.title.reason = servers::Reason::added;
  for (const servers::User& user : source->users()) {
    std::ranges::remove_copy_if(source->lists_of(user), std::back_inserter(titles), is_elsewhere);
  }
  if (const auto problem = client.take_problem()) throw std::runtime_error(*problem);
  std::ranges::reverse(titles);
  return titles;
}

}  // namespace pagewarm::race
