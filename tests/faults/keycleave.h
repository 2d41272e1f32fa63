#pragma once

#include "core/base/clock.h"

#include <QProcess>
#include <QTemporaryDir>

#include <memory>

namespace kc::test {

// A data directory: one person's journal of jobs.
using Desk = std::shared_ptr<QTemporaryDir>;

// One run of the real command line.
class Keycleave {
public:
    struct Ending {
        int status = -1; // also if a signal ended it
        QByteArray output;
        QString messages;
    };

    // `arguments` follow "split".
    Keycleave(const Desk& desk, const QStringList& arguments);
    ~Keycleave();
    Q_DISABLE_COPY_MOVE(Keycleave)

    bool runsFor(Seconds time); // false as soon as it has ended
    void signal(int number);
    // Throws if it hangs, or ends by a signal that it was not sent.
    Ending finish();
    // Throws unless it succeeds.
    QByteArray output();

private:
    QProcess m_process;
    bool m_wasSignalled = false;
};

} // namespace kc::test
