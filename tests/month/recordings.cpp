#include "tests/month/recordings.h"

#include <algorithm>
#include <array>
#include <filesystem>
#include <fstream>
#include <iterator>
#include <set>
#include <sstream>

#include "base/text.h"
#include "readahead/formats/sliced.h"
#include "readahead/storage/extents.h"

namespace pagewarm::month {
namespace {

using Row = std::vector<std::string>;
using Shape = formats::Chapter::Kind;

std::vector<Row> read_table(const std::filesystem::path& file) {
  std::ifstream in(file);
  if (!in) throw std::runtime_error("cannot read " + file.string());
  std::vector<Row> rows;
  for (std::string line; std::getline(in, line);) {
    const std::vector<std::string_view> cells = split(line, '\t');
    rows.emplace_back(cells.begin(), cells.end()).resize(6);
  }
  return rows;
}

std::uint64_t number_in(const std::string& cell) { return cell.empty() ? 0 : std::stoull(cell); }

std::vector<std::uint64_t> numbers_in(const std::string& cell) {
  std::istringstream in(cell);
  return {std::istream_iterator<std::uint64_t>(in), {}};
}

std::vector<Extent> extents_in(const std::string& cell) {
  const std::vector<std::uint64_t> numbers = numbers_in(cell);
  std::vector<Extent> extents;
  for (std::size_t at = 0; at + 1 < numbers.size(); at += 2) extents.push_back({numbers[at], numbers[at + 1]});
  return extents;
}

const std::vector<Row>& library_rows() {
  static const std::vector<Row> rows = read_table(RECORDINGS "/library.tsv");
  return rows;
}

std::string path_on_line(const std::string& number) {
  return number_in(number) == 0 ? "" : library_rows().at(number_in(number) - 1)[1];
}

}  // namespace

std::map<std::string, std::vector<Recording>> load_recordings(const std::string& set) {
  constexpr std::array<std::string_view, 8> kinds{"open", "read", "send", "close", "list", "start", "playing", "stop"};
  const std::filesystem::directory_iterator folder(RECORDINGS "/" + set);
  std::map<std::string, std::vector<Recording>> all;
  for (const std::filesystem::path& file : std::set<std::filesystem::path>(begin(folder), end(folder))) {
    Recording& recording = all[file.stem().stem()].emplace_back();
    for (const Row& row : read_table(file)) {
      recording.push_back({.at = 1ms * number_in(row[0]),
                           .took = 1ms * number_in(row[5]),
                           .kind = static_cast<Call::Kind>(std::ranges::find(kinds, row[1]) - kinds.begin()),
                           .path = path_on_line(row[2]),
                           .extent = {number_in(row[3]), number_in(row[4])},
                           .position = static_cast<double>(number_in(row[3]))});
    }
  }
  return all;
}

void add_library(simulation::Shelf& shelf, simulation::Nas& nas, const std::string& top) {
  const std::vector<Row>& rows = library_rows();
  for (const Row& row : rows) {
    const storage::Path path = simulation::path_of(top + '/' + row[1]);
    const std::uint64_t size = number_in(row[2]);
    if (row[0] == "file") nas.add_file(path.text(), size, shelf.disk_of(path.text()));
    if (row[0] == "file" || row[0] == "folder") continue;

    const Shape kind = row[0] == "pages" ? Shape::folder : row[0] == "archive" ? Shape::archive : Shape::sliced;
    formats::Chapter chapter{path, path.parent(), kind, {.size = size}};
    if (kind == Shape::sliced) chapter.pages = formats::slices_of(naming::medium_of(path.name()), size);
    if (kind == Shape::archive) {
      for (const Extent& extent : extents_in(row[4])) chapter.opening.push_back({path, extent});
      for (const Extent& extent : extents_in(row[5]))
        chapter.pages.push_back({std::to_string(extent.offset) + ".jpg", extent});
    }
    // A folder's pages are the files in it, whose names are padded.
    for (const Row& page : kind == Shape::folder ? std::span(rows) : std::span<const Row>()) {
      if (page[1].starts_with(row[1] + '/'))
        chapter.pages.push_back({page[1].substr(row[1].size() + 1), {0, number_in(page[2])}});
    }
    simulation::Shelf::Item& item = shelf.add(std::move(chapter));
    item.next = row[3].empty() ? "" : top + '/' + path_on_line(row[3]);
    if (const std::vector<std::uint64_t> times = numbers_in(row[5]); kind == Shape::sliced) {
      item.timeline = {static_cast<double>(times.at(0)) / 1000,
                       storage::merged(extents_in(row[4])),
                       {times.begin() + 1, times.end()}};
    }
  }
}

}  // namespace pagewarm::month
