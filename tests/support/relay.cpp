#include "tests/support/relay.h"

#include <QEventLoop>
#include <QNetworkProxy>
#include <QTcpServer>
#include <QTcpSocket>
#include <QTimer>

#include <deque>
#include <list>

namespace kc::test {
namespace {

// One direction of a connection.
struct Flow {
    std::unique_ptr<QTcpSocket> from;
    TimePoint opensAt;
    std::deque<std::pair<TimePoint, QByteArray>> onTheWay;

    // Says whether the flow goes on.
    bool pump(QTcpSocket& to, Seconds delay)
    {
        if (from->bytesAvailable() > 0)
            onTheWay.emplace_back(std::max(now(), opensAt) + delay, from->readAll());
        for (; !onTheWay.empty() && onTheWay.front().first <= now(); onTheWay.pop_front()) {
            if (to.state() != QAbstractSocket::UnconnectedState)
                to.write(onTheWay.front().second);
        }
        to.setSocketOption(QAbstractSocket::LowDelayOption, 1);
        to.flush();
        return from->state() != QAbstractSocket::UnconnectedState || !onTheWay.empty();
    }
};

} // namespace

Relay::Relay(uint16_t target, Seconds roundTrip)
    : m_job([=, this](JobControl& control) { run(target, roundTrip, control); })
{
}

void Relay::run(uint16_t target, Seconds roundTrip, JobControl& control)
{
    QEventLoop loop;
    QTcpServer listener;
    listener.listen(QHostAddress::LocalHost);
    m_listening.set_value(listener.serverPort());
    QTimer wakeUp;
    wakeUp.setTimerType(Qt::PreciseTimer);
    wakeUp.start(1ms);
    std::list<std::pair<Flow, Flow>> connections;
    while (!control.isStopped()) {
        loop.processEvents(QEventLoop::WaitForMoreEvents);
        while (QTcpSocket* client = listener.nextPendingConnection()) {
            auto& [up, down] = connections.emplace_back();
            up = {std::unique_ptr<QTcpSocket>(client), now() + roundTrip, {}}; // TCP's own handshake
            down.from = std::make_unique<QTcpSocket>();
            down.from->setProxy(QNetworkProxy::NoProxy);
            down.from->connectToHost(QHostAddress::LocalHost, target);
        }
        if (m_mustDrop.exchange(false))
            connections.clear();
        std::erase_if(connections, [&](auto& flows) {
            auto& [up, down] = flows;
            return !m_silent && !(up.pump(*down.from, roundTrip / 2) && down.pump(*up.from, roundTrip / 2));
        });
    }
}

} // namespace kc::test
