#include "core/facade/facade.h"

#include "core/facade/planfile.h"

#include <QFile>

namespace kc {

GeneratedFile runtimeNamed(const QString& name)
{
    QFile file(":/facade/" + name);
    file.open(QIODevice::ReadOnly);
    return {name, file.readAll()};
}

QString languageName(Language language)
{
    constexpr std::array Names{"Java", "Go", "Python", "TypeScript"};
    return Names.at(static_cast<size_t>(language));
}

std::vector<GeneratedFile> generateFacade(const SplitPlan& plan, Language language, FacadeForm form)
{
    constexpr std::array Runtimes{"Keycleave.java", "keycleave.go", "keycleave.py", "keycleave.ts"};
    return {planFile(plan, language, form), runtimeNamed(Runtimes.at(static_cast<size_t>(language)))};
}

} // namespace kc
