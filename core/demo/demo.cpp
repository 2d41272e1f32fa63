#include "core/demo/demo.h"

#include "core/demo/localserver.h"
#include "core/demo/shop.h"

namespace kc {
namespace {

void runDemo(JobControl& control, const std::function<void(Result<Endpoint>)>& onReady)
{
    LocalServer server;
    Connection connection(server.endpoint(), control);
    const Status filled = server.start(LocalServer::findProgram(), {"--maxmemory", "192mb"}, control)
                              .and_then([&] { return connection.open(); })
                              .and_then([&] { return shop::fill(connection); });
    onReady(filled.map([&] { return server.endpoint(); }));
    // Traffic ends with an error either way; the server stays up until the demo is closed.
    while (filled && control.sleepFor(100ms))
        static_cast<void>(connection.open().and_then([&] { return shop::driveTraffic(connection); }));
}

} // namespace

Demo::Demo(std::function<void(Result<Endpoint>)> onReady)
    : m_job([onReady = std::move(onReady)](JobControl& control) { runDemo(control, onReady); })
{
}

} // namespace kc
