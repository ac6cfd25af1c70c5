// A plugin for clang-tidy 19, which tries every check on all of the standard library, GoogleTest and Boost, and then
// throws those findings away. That is most of its time. With this, the checks start only from the project's own
// declarations, and can still follow them into any header.

#include <clang-tidy/ClangTidyCheck.h>
#include <clang-tidy/ClangTidyModule.h>
#include <clang-tidy/ClangTidyModuleRegistry.h>

#include <vector>

namespace pagewarm::lint {
namespace {

namespace matchers = clang::ast_matchers;
namespace tidy = clang::tidy;

std::vector<clang::Decl*> own_declarations(const clang::ASTContext& context) {
  std::vector<clang::Decl*> own;
  for (clang::Decl* declaration : context.getTranslationUnitDecl()->decls()) {
    if (!context.getSourceManager().isInSystemHeader(declaration->getLocation())) own.push_back(declaration);
  }
  return own;
}

class SkipSystemHeaders : public tidy::ClangTidyCheck {
 public:
  using ClangTidyCheck::ClangTidyCheck;

  void registerMatchers(matchers::MatchFinder* finder) override { finder->addMatcher(matchers::decl(), this); }

  // The unit itself is matched first, and the walk then takes a copy of the scope. From the next match on the scope is
  // whole again, because it also limits the checks' questions about a node's parents.
  void check(const matchers::MatchFinder::MatchResult& match) override {
    clang::ASTContext& context = *match.Context;
    ++matches_;
    if (matches_ == 1) context.setTraversalScope(own_declarations(context));
    if (matches_ == 2) context.setTraversalScope({context.getTranslationUnitDecl()});
  }

 private:
  long matches_ = 0;
};

struct Module : tidy::ClangTidyModule {
  void addCheckFactories(tidy::ClangTidyCheckFactories& factories) override {
    factories.registerCheck<SkipSystemHeaders>("pagewarm-skip-system-headers");
  }
};

const tidy::ClangTidyModuleRegistry::Add<Module> registration("pagewarm", "Keeps the checks out of system headers");

}  // namespace
}  // namespace pagewarm::lint
