#include "tests/support/fakeserver.h"

#include "core/redis/replyreader.h"

#include <QEventLoop>
#include <QTcpServer>
#include <QTcpSocket>

namespace kc::test {
namespace {

void serve(QTcpSocket& socket, const FakeServer::Answer& answer, const std::string& endless, const JobControl& control)
{
    ReplyReader reader;
    bool flooding = false;
    while (!control.isStopped() && socket.state() == QAbstractSocket::ConnectedState) {
        if (flooding && socket.bytesToWrite() == 0)
            socket.write(QByteArray::fromStdString(endless));
        flooding ? socket.waitForBytesWritten(10) : socket.waitForReadyRead(10);
        if (socket.bytesAvailable() > 0)
            reader.feed(socket.readAll().toStdString());
        for (auto request = reader.take(1); request && *request; request = reader.take(1)) {
            std::vector<std::string> command;
            for (const Reply word : (*request)->front())
                command.emplace_back(word.text());
            command[0] = QByteArray::fromStdString(command[0]).toUpper().toStdString();
            const std::string reply = answer(command);
            flooding = !endless.empty() && reply != "+PONG\r\n";
            socket.write(QByteArray::fromStdString(reply));
        }
    }
}

} // namespace

FakeServer::FakeServer(const Answer& answer, const std::string& endless)
    : m_job([=, this](JobControl& control) {
        const QEventLoop givesThisThreadADispatcher;
        QTcpServer listener;
        listener.listen(QHostAddress::LocalHost);
        m_listening.set_value(listener.serverPort());
        while (!control.isStopped()) {
            if (listener.waitForNewConnection(10))
                serve(*listener.nextPendingConnection(), answer, endless, control);
        }
    })
{
}

} // namespace kc::test
