#pragma once

#include "core/demo/demo.h"
#include "core/redis/serverstate.h"
#include "ui/base/widgets.h"

#include <QLineEdit>

namespace kc::ui {

// Asks where to connect, and checks that a server answers there.
class StartPage : public QWidget {
    Q_OBJECT
public:
    StartPage();

    void connectTo(const QString& url);
    void startDemo();
    bool isBusy() const { return m_job || m_demo; }
    std::unique_ptr<Demo> takeDemo() { return std::move(m_demo); }

signals:
    void connected(const kc::Endpoint& endpoint, const kc::ServerState& server);

private:
    Result<Endpoint> typedEndpoint() const;
    void connectAsTyped();
    void check(const Result<Endpoint>& endpoint);
    void showActivity(const QString& activity);
    void stop(const QString& problem);

    QLineEdit* m_address = new QLineEdit;
    QLineEdit* m_port = new QLineEdit;
    QLineEdit* m_user = new QLineEdit;
    QLineEdit* m_password = new QLineEdit;
    QPushButton* m_connect = makeButton(tr("Connect"), "connect", "primary");
    QPushButton* m_cancel = makeButton(tr("Cancel"), "cancel");
    QPushButton* m_tryDemo = makeButton(tr("Try the demo"), "demo");
    ElidedLabel* m_activity = new ElidedLabel("muted");
    QLabel* m_problem = makeParagraph({}, "problem");
    uint64_t m_attempt = 0;
    std::unique_ptr<Demo> m_demo;
    std::unique_ptr<Job> m_job;
};

} // namespace kc::ui
