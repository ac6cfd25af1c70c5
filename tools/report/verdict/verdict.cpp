#include "tools/report/verdict/verdict.h"

#include <algorithm>

#include "base/escape.h"
#include "tools/report/verdict/advice.h"
#include "tools/report/verdict/evidence.h"
#include "tools/report/verdict/judgement.h"

namespace pagewarm::report {
namespace {

enum class Confidence { low, medium, high };

Confidence grade(double value, double medium_from, double high_from) {
  return value >= high_from ? Confidence::high : value >= medium_from ? Confidence::medium : Confidence::low;
}

/// As sure as the weakest link: how many loads show it, how much it explains, and how directly it was seen.
Confidence confidence_in(const Judgement& judgement) {
  const auto& [cause, blame] = std::tie(judgement.cause, judgement.blame);
  const Confidence directness = judgement.from_samples ? Confidence::medium : Confidence::high;
  if (!is_real(cause)) return std::min(directness, grade(static_cast<double>(blame.slow().all), 20, 100));
  const Confidence numbers = cause == Cause::standby ? grade(static_cast<double>(blame.wakes().with.hit), 2, 3)
                                                     : grade(blame.cost(cause).loads, 4.5, 9.5);
  const bool behind_proxy = name_of(blame.phase(cause)) == name_of(Phase::upstream);
  const Confidence joined = behind_proxy ? grade(judgement.findings.proxied.share(), 0.5, 0.9) : Confidence::high;
  return std::min({directness, numbers, joined, grade(blame.share(cause), 0.4, 0.6)});
}

std::vector<OriginVerdict> verdicts_by_origin(const Analysis& analysis) {
  std::vector<OriginVerdict> verdicts;
  for (const Origin& origin : analysis.origins) {
    if (origin.findings.observations() == 0) continue;
    const Rate& slow = origin.findings.loads.slow;
    verdicts.push_back({name_of(origin, analysis), judge(origin.findings).cause, slow.hit, slow.all});
  }
  if (verdicts.size() == 1) verdicts.clear();
  return verdicts;
}

}  // namespace

std::string name_of(const Origin& origin, const Analysis& analysis) {
  const bool one_machine = analysis.origins.front().machine == analysis.origins.back().machine;
  if (one_machine) return origin.source.empty() ? "pagewarmd" : printable(origin.source);
  return printable(origin.source.empty() ? origin.machine : origin.source + " on " + origin.machine);
}

Verdict verdict_on(const Analysis& analysis) {
  const Judgement judgement = judge(analysis.origins);
  constexpr std::array<std::string_view, 3> confidences{"low", "medium", "high"};
  Verdict verdict{.cause = judgement.cause,
                  .confidence = confidences[static_cast<std::size_t>(confidence_in(judgement))],
                  .from_samples = judgement.from_samples,
                  .summary = summary_of(judgement, analysis),
                  .evidence = evidence_for(judgement, analysis),
                  .advice = advice_on(judgement),
                  .origins = verdicts_by_origin(analysis)};
  for (const Origin& origin : analysis.origins) {
    verdict.slow += origin.findings.loads.slow.hit;
    verdict.loads += origin.findings.loads.slow.all;
  }
  if (is_real(verdict.cause) && judgement.blame.share(verdict.cause) > 0) {
    verdict.phase = judgement.blame.phase(verdict.cause);
    verdict.share = judgement.blame.share(verdict.cause);
  }
  if (judgement.second) verdict.second = {*judgement.second, judgement.blame.share(*judgement.second)};
  if (!verdict.origins.empty() && judgement.origin != nullptr) {
    verdict.evidence.insert(verdict.evidence.begin(), "It is worst on " + name_of(*judgement.origin, analysis) +
                                                          ", where these figures come from.");
  }
  return verdict;
}

}  // namespace pagewarm::report
