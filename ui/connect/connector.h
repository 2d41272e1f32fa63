#pragma once

#include "core/store/profile.h"

#include <QWidget>

namespace kc::ui {

// Turns a profile into an endpoint, with passwords from the keychain or the user, and runs one job on it.
class Connector : public QObject {
    Q_OBJECT
public:
    // Runs on a worker, and gives what is then to be run on the GUI thread.
    using Work = std::function<Result<std::function<void()>>(const Endpoint&, JobControl&)>;

    explicit Connector(QWidget& owner);

    // `typed` goes before the keychain. With `asksAgain`, a refused password is asked for and tried again.
    void start(Profile profile, Secrets typed, Work work, bool asksAgain = false);
    void cancel();
    bool isBusy() const { return m_attempt != nullptr; }

signals:
    void failed(const QString& message); // empty if the user declined

private:
    void gatherSecrets();
    void ask(Secret secret, const QString& preface = {});
    void runWork();
    void handleFailure(const Error& error);

    QWidget& m_owner;
    Profile m_profile;
    Secrets m_secrets;
    Work m_work;
    bool m_asksAgain = false;
    std::unique_ptr<QObject> m_attempt; // answers that come once it is gone are dropped
    std::unique_ptr<Job> m_job;
};

} // namespace kc::ui
