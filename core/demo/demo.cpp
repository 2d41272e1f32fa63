#include "core/demo/demo.h"

#include "core/demo/localserver.h"
#include "core/demo/shop.h"
#include "core/journal/journal.h"
#include "core/remedy/remedyjournal.h"

#include <QDir>

namespace kc {
namespace {

QString demoName()
{
    return QObject::tr("Demo shop");
}

bool isEndedDemo(const Profile& connection)
{
    const Result<Endpoint> endpoint = parseUrl(connection.url);
    return Demo::isDemo(connection) && endpoint && !QFileInfo::exists(endpoint->socketPath);
}

// A demo's jobs end with its server, since nothing is left to resume or roll back.
void forgetJobsOfEndedDemos()
{
    for (const JobRecord& job : journal::list().jobs) {
        if (isEndedDemo(job.connection))
            static_cast<void>(journal::forget(job.id, true));
    }
    for (const RemedyRecord& job : journal::listRemedies().jobs) {
        if (isEndedDemo(job.connection))
            static_cast<void>(journal::forgetRemedy(job.id, true));
    }
}

void runDemo(JobControl& control, const std::atomic_bool& holdsWrites,
             const std::function<void(Result<Endpoint>)>& onReady)
{
    LocalServer server;
    Connection connection(server.endpoint(), control);
    // The shop's keys are small beside real trouble, so its slow log is stricter than the default.
    const QStringList options{"--maxmemory", "256mb", "--slowlog-log-slower-than", "2000"};
    const Status filled = server.start(LocalServer::findProgram(), options, control)
                              .and_then([&] { return connection.open(); })
                              .and_then([&] { return shop::fill(connection); });
    onReady(filled.transform([&] { return server.endpoint(); }));
    // Traffic ends with an error either way; the server stays up until the demo is closed.
    while (filled && control.sleepFor(100ms))
        static_cast<void>(connection.open().and_then([&] { return shop::driveTraffic(connection, holdsWrites); }));
}

} // namespace

Demo::Demo(std::function<void(Result<Endpoint>)> onReady)
    : m_job([this, onReady = std::move(onReady)](JobControl& control) {
        forgetJobsOfEndedDemos(); // after a crash
        runDemo(control, m_holdsWrites, onReady);
        forgetJobsOfEndedDemos();
    })
{
}

Profile Demo::profileFor(const Endpoint& endpoint)
{
    return {.name = demoName(), .url = endpoint.url(), .writable = true};
}

bool Demo::isDemo(const Profile& profile)
{
    const Result<Endpoint> endpoint = parseUrl(profile.url);
    return profile.id.isEmpty() && profile.name == demoName() && endpoint
        && endpoint->socketPath.startsWith(QDir::tempPath());
}

} // namespace kc
