#pragma once

#include "tests/facade/subject.h"

#include <QProcess>
#include <QTemporaryDir>

namespace kc::test {

// A process that plays the application in one language. It answers each line of its input with a line:
//
//   PLAN PORT[,PORT...] INSTANCE OPERATION ID ARGUMENT...
//   WORD... or !ERROR
//
// It keeps a facade for each plan, deployment and instance. The id, arguments and words are "x" and hexadecimal bytes;
// a word can also be "nil". Here, calls and answers are spelled as in cases.txt.
class Driver {
public:
    Driver(Language language, std::unique_ptr<QTemporaryDir> directory, QStringList command);
    ~Driver();
    Q_DISABLE_COPY_MOVE(Driver)

    QString name() const { return languageName(m_language); }

    // Calls that are sent run while the test goes on. Their answers come in order.
    void send(const Subject& subject, const QString& call);
    QString receive();
    QString ask(const Subject& subject, const QString& call);

private:
    Language m_language;
    std::unique_ptr<QTemporaryDir> m_directory;
    std::map<QString, QByteArray> m_planNames;
    QProcess m_process;
};

// Builds and starts one for each language that has its toolchain.
std::vector<std::unique_ptr<Driver>> startDrivers();

QString caseWord(std::string_view bytes);

} // namespace kc::test
