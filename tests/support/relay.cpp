#include "tests/support/relay.h"

#include "core/redis/batch.h"
#include "core/redis/replyreader.h"

#include <QEventLoop>
#include <QNetworkProxy>
#include <QTcpServer>
#include <QTcpSocket>
#include <QTimer>

#include <deque>
#include <list>

namespace kc::test {
namespace {

std::atomic_int linksMade = 0;

// One direction of a connection.
struct Flow {
    std::unique_ptr<QTcpSocket> from;
    TimePoint opensAt;
    std::deque<std::pair<TimePoint, QByteArray>> onTheWay;

    // Says whether the flow goes on.
    bool pump(const QByteArray& arrived, QTcpSocket& to, Seconds delay)
    {
        if (!arrived.isEmpty())
            onTheWay.emplace_back(std::max(now(), opensAt) + delay, arrived);
        for (; !onTheWay.empty() && onTheWay.front().first <= now(); onTheWay.pop_front()) {
            if (to.state() != QAbstractSocket::UnconnectedState)
                to.write(onTheWay.front().second);
        }
        to.setSocketOption(QAbstractSocket::LowDelayOption, 1);
        to.flush();
        return from->state() != QAbstractSocket::UnconnectedState || !onTheWay.empty();
    }

    QByteArray read() const { return from->bytesAvailable() > 0 ? from->readAll() : QByteArray(); }
};

class Link {
public:
    Link(QTcpSocket* client, uint16_t target, Seconds roundTrip, Tap* tap)
        : m_up{std::unique_ptr<QTcpSocket>(client), now() + roundTrip, {}} // TCP's own handshake
        , m_down{std::make_unique<QTcpSocket>(), {}, {}}
        , m_delay(roundTrip / 2)
        , m_tap(tap)
    {
        m_down.from->setProxy(QNetworkProxy::NoProxy);
        m_down.from->connectToHost(QHostAddress::LocalHost, target);
    }

    // Says whether the link goes on.
    bool pump()
    {
        const QByteArray commands = m_tap ? judge(m_up.read()) : m_up.read();
        if (!m_up.pump(commands, *m_down.from, m_delay) && m_waiting.empty() && !m_isCut)
            return false;
        const QByteArray replies = m_down.read();
        if (m_isCut)
            return m_down.from->state() != QAbstractSocket::UnconnectedState;
        if (m_tap)
            m_tap->onReplies({replies.constData(), static_cast<size_t>(replies.size())});
        return m_down.pump(replies, *m_up.from, m_delay);
    }

private:
    void parse(const QByteArray& bytes)
    {
        m_reader.feed({bytes.constData(), static_cast<size_t>(bytes.size())});
        while (const std::optional<Replies> command = m_reader.take(1).value_or(std::nullopt)) {
            Words& words = m_waiting.emplace_back();
            for (const Reply word : command->front())
                words.emplace_back(word.text());
        }
    }

    // Gives the commands that the tap lets through.
    QByteArray judge(const QByteArray& bytes)
    {
        using enum Tap::Verdict;
        parse(bytes);
        Batch passed;
        for (; !m_waiting.empty() && !m_isCut; m_waiting.pop_front()) {
            Words& command = m_waiting.front();
            const Tap::Verdict verdict = m_tap->onCommand(m_number, command);
            if (verdict == Hold)
                break;
            if (verdict != CutBefore)
                passed.add(std::vector<std::string_view>(command.begin(), command.end()));
            // The server hangs up once it has run all that came before, which closing the socket would not ensure.
            m_isCut = verdict != Pass;
            if (m_isCut)
                passed.add({"QUIT"});
        }
        return {passed.wire().data(), static_cast<qsizetype>(passed.wire().size())};
    }

    Flow m_up;
    Flow m_down;
    Seconds m_delay;
    Tap* m_tap;
    int m_number = ++linksMade;
    ReplyReader m_reader;
    std::deque<Words> m_waiting;
    bool m_isCut = false;
};

} // namespace

Relay::Relay(uint16_t target, Seconds roundTrip, Tap* tap)
    : m_target(target)
    , m_job([=, this](JobControl& control) { run(roundTrip, tap, control); })
{
}

void Relay::run(Seconds roundTrip, Tap* tap, JobControl& control)
{
    QEventLoop loop;
    QTcpServer listener;
    listener.listen(QHostAddress::LocalHost);
    m_listening.set_value(listener.serverPort());
    QTimer wakeUp;
    wakeUp.setTimerType(Qt::PreciseTimer);
    wakeUp.start(roundTrip > 0s ? 1ms : 10ms);
    std::list<Link> links;
    while (!control.isStopped()) {
        loop.processEvents(QEventLoop::WaitForMoreEvents);
        if (m_mustDrop.exchange(false))
            links.clear();
        while (QTcpSocket* client = listener.nextPendingConnection())
            links.emplace_back(client, m_target, roundTrip, tap);
        links.remove_if([this](Link& link) { return !m_silent && !link.pump(); });
    }
}

} // namespace kc::test
