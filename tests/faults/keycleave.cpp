#include "tests/faults/keycleave.h"

#include <csignal>

namespace kc::test {

Keycleave::Keycleave(const Desk& desk, const QStringList& arguments)
{
    QProcessEnvironment environment = QProcessEnvironment::systemEnvironment();
    environment.insert("XDG_DATA_HOME", desk->path());
    m_process.setProcessEnvironment(environment);
    m_process.setStandardInputFile(QProcess::nullDevice());
    m_process.start(qEnvironmentVariable("KEYCLEAVE_FAULT_CLI", KEYCLEAVE_BIN "/keycleave-cli"),
                    QStringList("split") + arguments);
    if (!m_process.waitForStarted())
        throw std::runtime_error("cannot start keycleave-cli: " + m_process.errorString().toStdString());
}

Keycleave::~Keycleave()
{
    signal(SIGKILL);
    runsFor(10s);
}

bool Keycleave::runsFor(Seconds time)
{
    return m_process.state() != QProcess::NotRunning && !m_process.waitForFinished(static_cast<int>(time / 1ms));
}

void Keycleave::signal(int number)
{
    m_wasSignalled = m_wasSignalled || number == SIGKILL || number == SIGINT;
    if (m_process.processId() > 0)
        kill(static_cast<pid_t>(m_process.processId()), number);
}

Keycleave::Ending Keycleave::finish()
{
    const bool hangs = runsFor(90s);
    const bool exited = m_process.exitStatus() == QProcess::NormalExit;
    Ending ending{exited ? m_process.exitCode() : -1, m_process.readAllStandardOutput(),
                  m_process.readAllStandardError()};
    if (hangs || (!exited && !m_wasSignalled))
        throw std::runtime_error(
            QString("%1 %2: %3")
                .arg(m_process.arguments().join(u' '), hangs ? "hangs" : "crashed", ending.messages)
                .toStdString());
    return ending;
}

QByteArray Keycleave::output()
{
    const Ending ending = finish();
    if (ending.status != 0)
        throw std::runtime_error(
            QString("%1 failed: %2").arg(m_process.arguments().join(u' '), ending.messages).toStdString());
    return ending.output;
}

} // namespace kc::test
