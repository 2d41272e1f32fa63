#include "ui/connect/connector.h"

#include "core/store/keychain.h"
#include "ui/base/deliver.h"
#include "ui/connect/prompts.h"

#include <QDialog>
#include <QPointer>

namespace kc::ui {

Connector::Connector(QWidget& owner)
    : m_owner(owner)
{
}

void Connector::start(Profile profile, Secrets typed, Work work, bool asksAgain)
{
    cancel();
    m_profile = std::move(profile);
    m_secrets = std::move(typed);
    m_work = std::move(work);
    m_asksAgain = asksAgain;
    if (const Status valid = m_profile.normalise(m_secrets); !valid) {
        emit failed(valid.error().message);
        return;
    }
    m_attempt = std::make_unique<QObject>();
    if (m_profile.id.isEmpty()) {
        gatherSecrets();
        return;
    }
    keychain::read(m_profile, m_attempt.get(), [this](Secrets stored) {
        m_secrets.merge(stored);
        gatherSecrets();
    });
}

void Connector::cancel()
{
    m_job.reset();
    m_attempt.reset();
}

void Connector::gatherSecrets()
{
    for (const Secret secret : m_profile.secretsNeeded()) {
        if (!m_secrets.contains(secret)) {
            ask(secret);
            return;
        }
    }
    runWork();
}

void Connector::ask(Secret secret, const QString& preface)
{
    const auto onAnswer = [this, secret, attempt = QPointer(m_attempt.get())](const std::optional<QString>& answer) {
        if (attempt && answer) {
            m_secrets[secret] = answer->toStdString();
            gatherSecrets();
        } else if (attempt) {
            cancel();
            emit failed({});
        }
    };
    askUser(&m_owner, {Prompt::Kind::Secret, preface + m_profile.promptFor(secret)}, onAnswer);
}

void Connector::runWork()
{
    m_job = std::make_unique<Job>([this, attempt = QPointer(m_attempt.get()), profile = m_profile, secrets = m_secrets,
                                   work = m_work](JobControl& control) {
        const auto outcome = profile.toEndpoint(secrets, windowPrompter()).and_then([&](const Endpoint& endpoint) {
            return work(endpoint, control);
        });
        deliver(this, [this, attempt, outcome] {
            if (!attempt)
                return;
            if (!outcome) {
                handleFailure(outcome.error());
                return;
            }
            cancel();
            (*outcome)();
        });
    });
}

void Connector::handleFailure(const Error& error)
{
    if (m_asksAgain && error.kind == Error::Kind::Credentials && m_profile.passwordFile.isEmpty()) {
        ask(Secret::Password, m_secrets.contains(Secret::Password) ? error.message + "\n\n" : QString());
        return;
    }
    cancel();
    emit failed(error.message);
}

} // namespace kc::ui
