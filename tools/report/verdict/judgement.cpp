#include "tools/report/verdict/judgement.h"

#include <algorithm>
#include <vector>

namespace pagewarm::report {
namespace {

/// Of the slow time. Less is not worth a user's attention while the first cause stands.
constexpr double least_second_share = 0.15;

void name_causes(Judgement& judgement) {
  const std::vector<Cause> causes = judgement.blame.causes();
  if (causes.empty()) return;
  judgement.cause = causes[0];
  judgement.second.reset();
  if (causes.size() > 1 && judgement.blame.share(causes[1]) >= least_second_share) judgement.second = causes[1];
}

}  // namespace

Judgement judge(const Findings& findings) {
  Judgement judgement{.findings = findings, .tally = findings.loads};
  if (findings.observations() < enough_observations) return judgement;
  judgement.cause = Cause::none;
  judgement.blame = Blame(judgement.tally);
  name_causes(judgement);
  if (is_real(judgement.cause) || findings.loads.slow.all >= enough_observations) return judgement;

  judgement.from_samples = true;
  judgement.tally += findings.samples;
  judgement.blame = Blame(judgement.tally);
  name_causes(judgement);
  const bool unreadable = findings.failed_probes >= std::max<std::uint64_t>(3, findings.probes.all);
  if (unreadable && !is_real(judgement.cause)) judgement.cause = Cause::storage;
  return judgement;
}

Judgement judge(std::span<const Origin> origins) {
  Findings all;
  std::vector<Judgement> troubled;
  for (const Origin& origin : origins) {
    all += origin.findings;
    Judgement own = judge(origin.findings);
    own.origin = &origin;
    if (is_real(own.cause)) troubled.push_back(own);
  }
  if (troubled.empty()) return judge(all);
  // Pages that people waited for count before probes that nobody did.
  if (!std::ranges::all_of(troubled, &Judgement::from_samples))
    std::erase_if(troubled, [](const Judgement& one) { return one.from_samples; });
  if (troubled.size() == 1) return troubled.front();

  Judgement together{.cause = troubled.front().cause};
  for (const Judgement& one : troubled) together.blame += one.blame;
  name_causes(together);
  Judgement worst =
      std::ranges::max(troubled, {}, [&](const Judgement& one) { return one.blame.cost(together.cause).ms; });
  worst.cause = together.cause;
  worst.second = together.second;
  worst.blame = together.blame;
  return worst;
}

}  // namespace pagewarm::report
