#include "tests/facade/driver.h"

#include "core/base/text.h"
#include "tests/facade/toolchain.h"

namespace kc::test {
namespace {

constexpr int PatienceMs = 60'000;

QByteArray hexWord(const std::string& bytes)
{
    return 'x' + QByteArray::fromStdString(bytes).toHex();
}

} // namespace

Driver::Driver(Language language, std::unique_ptr<QTemporaryDir> directory, QStringList command)
    : m_language(language)
    , m_directory(std::move(directory))
{
    for (const auto& [name, sample] : samples())
        m_planNames[name] = planName(sample.plan, language);
    m_process.setWorkingDirectory(m_directory->path());
    m_process.setProcessEnvironment(driverEnvironment(m_directory->path()));
    const QString program = command.takeFirst();
    m_process.start(program, command);
}

Driver::~Driver()
{
    m_process.kill();
    m_process.waitForFinished();
}

void Driver::send(const Subject& subject, const QString& call)
{
    QStringList words = call.split(u' ');
    QByteArrayList line{m_planNames.at(subject.name()), subject.ports(), QByteArray::number(subject.instance()),
                        words.takeFirst().toLatin1(), hexWord(subject.id())};
    for (const QString& word : words)
        line << hexWord(word == "''" ? "" : bytesFromText(word));
    m_process.write(line.join(' ') + '\n');
    m_process.waitForBytesWritten(PatienceMs);
}

QString Driver::receive()
{
    while (!m_process.canReadLine()) {
        if (!m_process.waitForReadyRead(PatienceMs))
            throw std::runtime_error(name().toStdString()
                                     + " stopped: " + m_process.readAllStandardError().toStdString());
    }
    QStringList words;
    for (const QByteArray& word : m_process.readLine().trimmed().split(' '))
        words << (word.startsWith('x') ? caseWord(QByteArray::fromHex(word.mid(1)).toStdString()) : word);
    return words.join(u' ');
}

QString Driver::ask(const Subject& subject, const QString& call)
{
    send(subject, call);
    return receive();
}

std::vector<std::unique_ptr<Driver>> startDrivers()
{
    struct Build {
        Language language;
        std::unique_ptr<QTemporaryDir> directory = std::make_unique<QTemporaryDir>();
        std::future<QStringList> command = std::async(std::launch::async, buildDriver, language, directory->path());
    };
    std::vector<Build> builds;
    for (const Language language : {Language::Java, Language::Go, Language::Python, Language::TypeScript}) {
        if (hasToolchain(language))
            builds.push_back({language});
    }
    std::vector<std::unique_ptr<Driver>> drivers;
    for (Build& build : builds) {
        const QStringList command = build.command.get();
        drivers.push_back(std::make_unique<Driver>(build.language, std::move(build.directory), command));
    }
    return drivers;
}

QString caseWord(std::string_view bytes)
{
    return bytes.empty() ? "''" : printable(bytes).replace(u' ', "\\x20").replace(u'\'', "\\x27");
}

} // namespace kc::test
