#include "tests/support/simulation/shelf.h"

#include <fmt/core.h>

#include <algorithm>
#include <cerrno>

#include "readahead/naming/file_names.h"

namespace pagewarm::simulation {
namespace {

using Kind = formats::Chapter::Kind;
using NoteRead = std::function<void(const storage::Path&, Extent)>;

class ShelfPlayer final : public formats::Player {
 public:
  ShelfPlayer(const Shelf::Item& item, NoteRead read) : item_(item), read_(std::move(read)) {
    for (const Extent& extent : item.timeline.opening) read_(item.shape->path, extent);
  }

  [[nodiscard]] double duration() const override { return item_.timeline.duration; }
  [[nodiscard]] std::vector<Extent> opening() const override { return item_.timeline.opening; }
  Result<double> time_at(std::uint64_t offset) override { return item_.timeline.time_at(offset); }

  // A seek lands on the key frame before, and one in an MP3 reads all the way there.
  Result<Played> play(double from, double to) override {
    constexpr std::uint64_t margin = 64 << 10;
    const std::string_view name = item_.shape->path.name();
    const std::uint64_t landing =
        item_.timeline.offset_at(from - (naming::medium_of(name) == naming::Medium::video ? 2 : 0));
    const std::uint64_t first = name.ends_with(".mp3") ? 0 : landing - std::min(landing, margin);
    const Extent extent{
        first, std::min(item_.timeline.offset_at(std::max(from, to)) + margin, item_.shape->attributes.size) - first};
    read_(item_.shape->path, extent);
    return Played{{extent}, std::min(item_.timeline.offset_at(from), item_.shape->attributes.size - 1)};
  }

 private:
  const Shelf::Item& item_;
  const NoteRead read_;
};

class ShelfFiles final : public engine::Files {
 public:
  ShelfFiles(const Shelf& shelf, storage::Storage::IsAwake is_awake, NoteRead read)
      : shelf_(shelf), is_awake_(std::move(is_awake)), read_(std::move(read)) {}

  Result<Found> find(const storage::Path& path, std::uint64_t /*size*/) override {
    const auto known = shelf_.items.find(path.text());
    const bool is_gone = known != shelf_.items.end() && known->second.is_gone;
    const Result<engine::ShapePtr> shape = at(is_gone ? known->second.next : path.text());
    if (!shape) return fail(shape.error());
    return *shape ? Result<Found>(Found{*shape, 1, !is_gone}) : fail(Fault::missing, "it cannot be found");
  }

  Result<engine::ShapePtr> chapter_after(const formats::Chapter& chapter) override {
    return at(shelf_.items.at(chapter.path.text()).next);
  }

  Result<std::uint64_t> size_of(const storage::Path& page) override {
    const std::vector<formats::Page>& pages = shelf_.items.at(page.parent().text()).shape->pages;
    return std::ranges::find(pages, page.name(), &formats::Page::name)->stored.length;
  }

  Result<std::unique_ptr<formats::Player>> play(const storage::Path& file) override {
    const Shelf::Item* item = shelf_.find(file.text());
    if (item == nullptr || item->timeline.duration == 0) return fail(Fault::broken, "it cannot be played");
    return std::make_unique<ShelfPlayer>(*item, read_);
  }

 private:
  Result<engine::ShapePtr> at(const std::string& chapter) {
    if (chapter.empty()) return nullptr;
    if (!is_awake_({.point = shelf_.disk_of(chapter)})) return fail(Error{Fault::overloaded, "asleep", EWOULDBLOCK});
    const Shelf::Item* item = shelf_.find(chapter);
    return item != nullptr ? item->shape : nullptr;
  }

  const Shelf& shelf_;
  const storage::Storage::IsAwake is_awake_;
  const NoteRead read_;
};

}  // namespace

storage::Path path_of(const std::string& text) { return storage::Path::parse(text).value(); }

std::uint64_t Timeline::offset_at(double seconds) const {
  const double steps = std::clamp(seconds / duration, 0.0, 1.0) * static_cast<double>(offsets.size() - 1);
  const std::size_t step = std::min(static_cast<std::size_t>(steps), offsets.size() - 2);
  return offsets[step] + static_cast<std::uint64_t>((steps - static_cast<double>(step)) *
                                                    static_cast<double>(offsets[step + 1] - offsets[step]));
}

double Timeline::time_at(std::uint64_t offset) const {
  const auto after = std::ranges::upper_bound(offsets, offset);
  if (after == offsets.begin() || after == offsets.end()) return after == offsets.end() ? duration : 0;
  const double within = static_cast<double>(offset - after[-1]) / static_cast<double>(*after - after[-1]);
  return (static_cast<double>(after - offsets.begin() - 1) + within) * duration /
         static_cast<double>(offsets.size() - 1);
}

Shelf::Item& Shelf::add(formats::Chapter chapter) {
  const std::string name = chapter.path.text();
  if (chapter.kind != Kind::folder) nas_.add_file(name, chapter.attributes.size, disk_of(name));
  for (const formats::Page& page :
       chapter.kind == Kind::folder ? std::span(chapter.pages) : std::span<formats::Page>()) {
    nas_.add_file(name + '/' + page.name, page.stored.length, disk_of(name));
  }
  return items[name] = {std::make_shared<const formats::Chapter>(std::move(chapter))};
}

void Shelf::add_series(const std::string& series, int chapters, std::size_t pages, const std::string& extension,
                       std::uint64_t page_kb) {
  constexpr std::uint64_t directory_bytes = 16 << 10;
  const std::uint64_t bytes = page_kb << 10, streams = pages * bytes;
  const Kind kind = extension.empty() ? Kind::folder : extension.starts_with(".cb") ? Kind::archive : Kind::sliced;
  const bool is_media = naming::medium_of("1" + extension) != naming::Medium::print;
  for (int number = 1; number <= chapters; ++number) {
    const std::string name = fmt::format("{}/{}{}", series, number, extension);
    if (number > 1) items.at(fmt::format("{}/{}{}", series, number - 1, extension)).next = name;
    if (items.contains(name)) continue;
    formats::Chapter chapter{path_of(name), path_of(series), kind, {.size = streams + directory_bytes}};
    for (std::size_t page = 0; page < pages; ++page) {
      chapter.pages.push_back({kind == Kind::sliced ? "" : std::to_string(page) + ".jpg", {page * bytes, bytes}});
    }
    if (kind != Kind::folder && !is_media) chapter.opening.push_back({chapter.path, {streams, directory_bytes}});
    Item& item = add(std::move(chapter));
    if (is_media)
      item.timeline = {static_cast<double>(pages), {{0, 2 * bytes}, {streams, directory_bytes}}, {0, streams}};
  }
}

const Shelf::Item* Shelf::find(const std::string& chapter) const {
  const auto found = items.find(chapter);
  return found == items.end() || found->second.is_gone ? nullptr : &found->second;
}

std::pair<std::string, Extent> Shelf::page_at(const std::string& chapter, std::size_t page) const {
  const formats::Chapter& shape = *items.at(chapter).shape;
  if (shape.kind != Kind::folder) return {chapter, shape.pages[page].stored};
  return {chapter + '/' + shape.pages[page].name, {0, shape.pages[page].stored.length}};
}

std::string Shelf::disk_of(const std::string& path) const {
  const auto own = std::ranges::find_if(disks, [&](const auto& each) { return path.starts_with(each.first); });
  return own != disks.end() ? own->second : "/nas";
}

std::unique_ptr<engine::Files> Shelf::files(storage::Storage::IsAwake is_awake, NoteRead read) const {
  return std::make_unique<ShelfFiles>(*this, std::move(is_awake), std::move(read));
}

}  // namespace pagewarm::simulation
