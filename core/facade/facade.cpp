#include "core/facade/facade.h"

#include "core/facade/planfile.h"

#include <QFile>

namespace kc {
namespace {

GeneratedFile runtimeFor(Language language)
{
    constexpr std::array Names{"Keycleave.java", "keycleave.go", "keycleave.py", "keycleave.ts"};
    const QString name = Names.at(static_cast<size_t>(language));
    QFile file(":/facade/" + name);
    file.open(QIODevice::ReadOnly);
    return {name, file.readAll()};
}

} // namespace

QString languageName(Language language)
{
    constexpr std::array Names{"Java", "Go", "Python", "TypeScript"};
    return Names.at(static_cast<size_t>(language));
}

std::vector<GeneratedFile> generateFacade(const SplitPlan& plan, Language language, FacadeForm form)
{
    return {planFile(plan, language, form), runtimeFor(language)};
}

} // namespace kc
