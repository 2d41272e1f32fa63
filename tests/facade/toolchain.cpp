#include "tests/facade/toolchain.h"

#include "tests/facade/plans.h"
#include "tests/support/fixtures.h"

#include <QStandardPaths>

namespace kc::test {
namespace {

// Where Debian puts them.
const QString Python = "/usr/bin/python3";
const QString GoLibraries = "/usr/share/gocode";
// Where ./dev servers puts them.
const QString NodeLibraries = KEYCLEAVE_FACADE_TESTS "/typescript/node_modules";

bool isInstalled(const QString& program)
{
    return !QStandardPaths::findExecutable(program).isEmpty();
}

void write(const QDir& directory, const GeneratedFile& generated)
{
    directory.mkpath(".");
    QFile file(directory.filePath(generated.name));
    if (!file.open(QIODevice::WriteOnly) || file.write(generated.text) < 0)
        throw std::runtime_error("cannot write " + generated.name.toStdString());
}

// Any output is a failure, which is how gofmt reports one.
void check(const QDir& directory, QStringList command)
{
    QProcess process;
    process.setWorkingDirectory(directory.path());
    process.setProcessEnvironment(driverEnvironment(directory));
    process.setProcessChannelMode(QProcess::MergedChannels);
    const QString program = command.takeFirst();
    process.start(program, command);
    if (!process.waitForFinished(-1) || process.exitCode() != 0 || process.bytesAvailable() > 0)
        throw std::runtime_error(program.toStdString() + ": " + process.readAll().toStdString());
}

GeneratedFile goRegistry()
{
    QByteArray text = "package main\n\nimport \"keycleave\"\n\nfunc init() {\n";
    for (const auto& entry : samples()) {
        const QByteArray name = planName(entry.second.plan, Language::Go);
        text += "\tplans[\"" + name + "\"] = keycleave." + name + '\n';
    }
    return {"plans.go", text + "}\n"};
}

} // namespace

bool hasToolchain(Language language)
{
    switch (language) {
    case Language::Java:
        return isInstalled("javac") && isInstalled("java");
    case Language::Go:
        return isInstalled("go") && isInstalled("gofmt") && QFile::exists(GoLibraries + "/src/github.com/gomodule");
    case Language::Python:
        return QFile::exists(Python) && QFile::exists("/usr/lib/python3/dist-packages/redis");
    case Language::TypeScript:
        break;
    }
    return isInstalled("node") && QFile::exists(NodeLibraries + "/redis");
}

QStringList buildDriver(Language language, const QDir& directory)
{
    const bool isGo = language == Language::Go;
    const QDir generated = isGo ? directory.filePath("src/keycleave") : directory;
    const QDir driver = isGo ? directory.filePath("src/driver") : directory;
    for (const auto& entry : samples()) {
        for (const GeneratedFile& file : generateFacade(entry.second.plan, language, entry.second.form))
            write(generated, file);
    }
    const QDir sources(KEYCLEAVE_FACADE_TESTS "/" + languageName(language).toLower());
    for (const QString& name : sources.entryList(QDir::Files))
        write(driver, {name, readFile(sources.filePath(name))});

    const QStringList files = directory.entryList(QDir::Files);
    switch (language) {
    case Language::Java:
        check(directory,
              QStringList{"javac", "--release", "8", "-Xlint:all,-options", "-Werror", "-encoding", "ascii", "-d", "."}
                  + files);
        return {"java", "-XX:+UseSerialGC", "-XX:TieredStopAtLevel=1", "keycleave.Driver"};
    case Language::Go:
        write(driver, goRegistry());
        check(directory, {"gofmt", "-d", "src"});
        check(directory, {"go", "vet", "keycleave", "driver"});
        check(directory, {"go", "build", "driver"});
        return {directory.filePath("driver")};
    case Language::Python:
        return {Python, "-W", "error", "driver.py"};
    case Language::TypeScript:
        break;
    }
    QFile::link(NodeLibraries, directory.filePath("node_modules"));
    check(directory, {NodeLibraries + "/.bin/tsc"});
    return {"node", "driver.ts"};
}

QByteArray planName(const SplitPlan& plan, Language language)
{
    // A Go function has the name of the Java class.
    const Language named = language == Language::Go ? Language::Java : language;
    return generateFacade(plan, named, FacadeForm::Final).front().name.section(u'.', 0, 0).toLatin1();
}

QProcessEnvironment driverEnvironment(const QDir& directory)
{
    QProcessEnvironment environment = QProcessEnvironment::systemEnvironment();
    environment.insert("GO111MODULE", "off");
    environment.insert("CGO_ENABLED", "0");
    environment.insert("GOPATH", directory.path() + u':' + GoLibraries);
    environment.remove("JAVA_TOOL_OPTIONS"); // the compiler would announce them
    return environment;
}

} // namespace kc::test
