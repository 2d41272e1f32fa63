#include "core/redis/transport.h"

#include <QEventLoop>
#include <QLocalSocket>
#include <QNetworkProxy>
#include <QTcpSocket>
#include <QTimer>

#include <cmath>

namespace kc {
namespace {

constexpr auto ConnectTimeout = 5s;
constexpr auto StopCheckInterval = 20ms;

// Runs an event loop, because waitForConnected() can neither be interrupted nor be called again after a timeout.
Status waitUntil(const std::function<bool()>& settled, const Endpoint& endpoint, const JobControl& control)
{
    QEventLoop loop;
    QTimer wakeUp;
    wakeUp.start(StopCheckInterval);
    const TimePoint start = now();
    while (!settled()) {
        KC_TRY(control.checkStop());
        if (since(start) > ConnectTimeout)
            return fail(
                Error::Kind::Disconnected,
                QObject::tr("Connecting to %1 timed out. Check the address, and any firewall or VPN on the way.")
                    .arg(endpoint.address()));
        loop.processEvents(QEventLoop::WaitForMoreEvents);
    }
    return {};
}

QString explainFailure(const QTcpSocket& socket, const Endpoint& endpoint)
{
    switch (socket.error()) {
    case QAbstractSocket::ConnectionRefusedError:
        return QObject::tr("%1 refused the connection. Check the host and port, and that the server is running.")
            .arg(endpoint.address());
    case QAbstractSocket::HostNotFoundError:
        return QObject::tr("The host %1 was not found. Check its spelling, and your DNS or VPN.").arg(endpoint.host);
    default:
        return QObject::tr("Cannot connect to %1: %2. Check the address and the network.")
            .arg(endpoint.address(), socket.errorString());
    }
}

Result<std::unique_ptr<QIODevice>> openTcp(const Endpoint& endpoint, const JobControl& control)
{
    const QEventLoop givesThisThreadADispatcher;
    auto socket = std::make_unique<QTcpSocket>();
    socket->setProxy(QNetworkProxy::NoProxy);
    socket->connectToHost(endpoint.host, endpoint.port);
    const auto settled = [&] {
        return socket->state() == QAbstractSocket::ConnectedState
            || socket->state() == QAbstractSocket::UnconnectedState;
    };
    KC_TRY(waitUntil(settled, endpoint, control));
    if (socket->state() != QAbstractSocket::ConnectedState)
        return fail(Error::Kind::Disconnected, explainFailure(*socket, endpoint));
    socket->setSocketOption(QAbstractSocket::LowDelayOption, 1);
    socket->setSocketOption(QAbstractSocket::KeepAliveOption, 1);
    return socket;
}

Result<std::unique_ptr<QIODevice>> openLocal(const Endpoint& endpoint, const JobControl& control)
{
    const QEventLoop givesThisThreadADispatcher;
    auto socket = std::make_unique<QLocalSocket>();
    socket->connectToServer(endpoint.socketPath);
    KC_TRY(waitUntil([&] { return socket->state() != QLocalSocket::ConnectingState; }, endpoint, control));
    if (socket->state() == QLocalSocket::ConnectedState)
        return socket;
    const QString message = socket->error() == QLocalSocket::SocketAccessError
        ? QObject::tr("You may not open the socket %1. Check its owner and the server's unixsocketperm setting.")
        : QObject::tr("Nothing is listening on the socket %1. Check the path, and that the server is running.");
    return fail(Error::Kind::Disconnected, message.arg(endpoint.socketPath));
}

} // namespace

Result<std::unique_ptr<Transport>> Transport::open(const Endpoint& endpoint, const JobControl& control)
{
    KC_LET(device, endpoint.socketPath.isEmpty() ? openTcp(endpoint, control) : openLocal(endpoint, control));
    return std::unique_ptr<Transport>(new Transport(std::move(device), endpoint.address(), control));
}

Transport::Transport(std::unique_ptr<QIODevice> device, QString address, const JobControl& control)
    : m_device(std::move(device))
    , m_address(std::move(address))
    , m_control(control)
{
}

Transport::~Transport()
{
    // Closing politely would wait for a silent peer to take what is still unsent.
    if (auto* tcp = qobject_cast<QAbstractSocket*>(m_device.get()))
        tcp->abort();
    else
        static_cast<QLocalSocket*>(m_device.get())->abort();
}

bool Transport::isConnected() const
{
    if (const auto* tcp = qobject_cast<QAbstractSocket*>(m_device.get()))
        return tcp->state() == QAbstractSocket::ConnectedState;
    return static_cast<QLocalSocket*>(m_device.get())->state() == QLocalSocket::ConnectedState;
}

void Transport::write(std::string_view bytes)
{
    if (!isConnected())
        return; // the read that follows reports it
    m_device->write(bytes.data(), static_cast<qint64>(bytes.size()));
    if (auto* tcp = qobject_cast<QAbstractSocket*>(m_device.get()))
        tcp->flush();
    else
        static_cast<QLocalSocket*>(m_device.get())->flush();
}

Result<std::string_view> Transport::read(Seconds timeout)
{
    const TimePoint deadline = now() + timeout;
    for (bool waited = false;; waited = true) {
        KC_TRY(m_control.checkStop());
        if (m_device->isOpen() && m_device->bytesAvailable() > 0) {
            const qint64 size = m_device->read(m_buffer.data(), static_cast<qint64>(m_buffer.size()));
            if (size > 0)
                return std::string_view(m_buffer.data(), static_cast<size_t>(size));
        }
        if (!isConnected())
            return fail(
                Error::Kind::Disconnected,
                QObject::tr("The connection to %1 was closed. Check that the server is still running.").arg(m_address));
        const Seconds left = std::clamp<Seconds>(deadline - now(), 0s, StopCheckInterval);
        if (waited && left == 0s)
            return std::string_view();
        m_device->waitForReadyRead(static_cast<int>(std::ceil(left / 1ms)));
    }
}

} // namespace kc
