#include "daemon/servers/path_map.h"

#include <gmock/gmock.h>

namespace pagewarm::servers {
namespace {

using testing::ElementsAre;
using Paths = std::vector<std::string>;

class Mapping : public testing::Test {
 protected:
  /// Indexes these folders, each with a file in it.
  void library(const Paths& folders, const Paths& roots = {"/library"}, const Paths& rules = {}) {
    index_.emplace(storage::Roots(roots).tops());
    for (const std::string& folder : folders) scan(folder);
    std::vector<PathRule> parsed;
    for (const std::string& rule : rules) parsed.push_back(parse_path_rule(rule, roots).value());
    map_.emplace(*index_, roots, parsed);
  }

  void scan(const std::string& folder) {
    const storage::Path path = storage::Path::parse(folder).value();
    library::FolderSummary summary{.chapter_files = 1};
    for (const auto& child : index_->children(path)) summary.folders.emplace_back(child.path.name());
    index_->record(path, 0, summary);
    if (map_) map_->index_changed();
  }

  /// "?" for what is not found.
  Paths find(Paths theirs) {
    for (std::string& path : theirs) path = plain_path(path);
    Paths ours;
    for (const auto& file : map_->find(theirs)) ours.push_back(file ? file->text() : "?");
    return ours;
  }

 private:
  std::optional<library::Index> index_;
  std::optional<PathMap> map_;
};

TEST_F(Mapping, TheLibraryMayBeMountedAboveOrBelowOrUnderOtherNames) {
  library({"Video/TV/Harbor/Season 1", "Video/Films/Opal", "Quill"});
  EXPECT_THAT(find({"/data/tvshows/Harbor/Season 1/1.mkv", "/movies/Opal/Opal.mkv", "/mnt/tank/all/Quill/Quill.m4b"}),
              ElementsAre("Video/TV/Harbor/Season 1/1.mkv", "Video/Films/Opal/Opal.mkv", "Quill/Quill.m4b"));
}

TEST_F(Mapping, ASeasonsNameAloneMatchesNothing) {
  library({"Harbor/Season 1", "Cedar/Season 1", "Quill/CD 1"});
  EXPECT_THAT(find({"/tv/Cedar/Season 1/1.mkv", "/other/Tide/Season 1/1.mkv", "/books/Moss/CD 1/01.mp3"}),
              ElementsAre("Cedar/Season 1/1.mkv", "?", "?"));
}

TEST_F(Mapping, ASeasonsNameDirectlyInTheLibraryIsEnough) {
  library({"Season 1/Disc 2", "Season 2"});
  EXPECT_THAT(find({"/show/Season 1/Disc 2/1.mkv", "/show/Season 2/1.mkv", "/show/Season 3/1.mkv"}),
              ElementsAre("Season 1/Disc 2/1.mkv", "Season 2/1.mkv", "?"));
}

TEST_F(Mapping, ATitleThatIsThereTwiceIsSettledByItsNeighboursOrNotAtAll) {
  library({"Films/Opal", "Films/Tide", "Books/Opal"});
  EXPECT_THAT(find({"/movies/Opal/Opal.mkv"}), ElementsAre("?"));
  EXPECT_THAT(find({"/media/Books/Opal/Opal.m4b"}), ElementsAre("Books/Opal/Opal.m4b"));
  EXPECT_THAT(find({"/movies/Tide/Tide.mkv"}), ElementsAre("Films/Tide/Tide.mkv"));
  EXPECT_THAT(find({"/movies/Opal/Opal.mkv"}), ElementsAre("Films/Opal/Opal.mkv"));
}

TEST_F(Mapping, OneMatchPlacesFilesAtTheTopAndFoldersThatNoScanHasSeen) {
  library({"Harbor/Season 1"});
  EXPECT_THAT(find({"/media/Harbor/Season 1/1.mkv", "/media/Opal.mkv", "/media/Tide/Season 1/1.mkv", "/etc/hostname"}),
              ElementsAre("Harbor/Season 1/1.mkv", "Opal.mkv", "Tide/Season 1/1.mkv", "?"));
}

TEST_F(Mapping, AMatchAtTheTopOfTheirFileSystemDoesNotExplainEverything) {
  library({"tv/Harbor"});
  EXPECT_THAT(find({"/tv/Harbor/1.mkv", "/tv/Tide/1.mkv", "/etc/hostname"}),
              ElementsAre("tv/Harbor/1.mkv", "tv/Tide/1.mkv", "?"));
}

TEST_F(Mapping, ALibraryWithNoFoldersIsTheirFolderWithTheMostTitles) {
  library({""});
  EXPECT_THAT(find({"/movies/Opal.mkv", "/movies/Tide.mkv", "/tv/Harbor/1.mkv", "/etc/a", "/etc/b", "/etc/c"}),
              ElementsAre("Opal.mkv", "Tide.mkv", "?", "?", "?", "?"));
}

TEST_F(Mapping, SeveralRootsAreToldApart) {
  library({"tv/Opal", "films/Opal", "films/Tide"}, {"/mnt/tv", "/srv/films"});
  EXPECT_THAT(find({"/data/tv/Opal/1.mkv", "/movies/Opal/a.mkv", "/movies/Tide/b.mkv", "/data/music/Moss/1.flac"}),
              ElementsAre("tv/Opal/1.mkv", "films/Opal/a.mkv", "films/Tide/b.mkv", "?"));
}

TEST_F(Mapping, WithoutContainersTheSamePathWins) {
  library({"Films/Opal", "library/Films/Opal"});
  EXPECT_THAT(find({"/library/Films/Opal/a.mkv"}), ElementsAre("Films/Opal/a.mkv"));
}

TEST_F(Mapping, WindowsPathsSharesAndBareTailsAreUnderstood) {
  library({"TV/Harbor", "Comics/Moss/Chapter 1"});
  EXPECT_THAT(find({R"(D:\Media\TV\Harbor\1.mkv)", R"(\\nas\tv\Harbor\2.mkv)", "smb://u:p@nas/tv/Harbor/3.mkv",
                    R"(/tv/Harbor/AC\DC.mkv)", "Moss/2.cbz", "/manga/Moss/Chapter 1/07.jpg"}),
              ElementsAre("TV/Harbor/1.mkv", "TV/Harbor/2.mkv", "TV/Harbor/3.mkv", R"(TV/Harbor/AC\DC.mkv)",
                          "Comics/Moss/2.cbz", "Comics/Moss/Chapter 1"));
}

TEST_F(Mapping, NoPathLeadsOutOfTheLibraryOrToAHiddenName) {
  library({"Harbor"}, {"/library"}, {"/mapped=/library"});
  EXPECT_THAT(find({"/media/Harbor/1.mkv", "/media/../etc/passwd", "../../Harbor/1.mkv", "/media/Harbor/..",
                    "/mapped/../data/x.mkv", "/media/.secret/1.mkv", "/media/Harbor/", "/"}),
              ElementsAre("Harbor/1.mkv", "?", "?", "?", "?", "?", "?", "?"));
}

TEST_F(Mapping, TheLongestRuleThatWasGivenBeatsEveryGuess) {
  library({"Films/Opal", "Kids/Opal"}, {"/mnt/nas/video"},
          {"/data=/mnt/nas/", "/data/small/=/mnt/nas/video/Kids", R"(D:\Films=/mnt/nas/video/Kids)"});
  EXPECT_THAT(find({"/data/video/Films/Opal/a.mkv", "/data/small/Opal/a.mkv", R"(D:\Films\Opal\a.mkv)",
                    "/data/photos/Films/Opal/a.mkv"}),
              ElementsAre("Films/Opal/a.mkv", "Kids/Opal/a.mkv", "Kids/Opal/a.mkv", "?"));
}

TEST_F(Mapping, APathIsLookedForAgainWhenTheIndexChanges) {
  library({});
  EXPECT_THAT(find({"/tv/Harbor/1.mkv"}), ElementsAre("?"));
  scan("TV/Harbor");
  EXPECT_THAT(find({"/tv/Harbor/1.mkv"}), ElementsAre("TV/Harbor/1.mkv"));
}

}  // namespace
}  // namespace pagewarm::servers
