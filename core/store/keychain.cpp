#include "core/store/keychain.h"

#include <QTimer>
#include <qt6keychain/keychain.h>

namespace kc::keychain {
namespace {

// Runs one job for each secret, then `done`.
template <typename KeychainJob>
void forEach(const Profile& profile, const std::vector<Secret>& secrets, QObject* context,
             const std::function<void(KeychainJob&, Secret)>& prepare,
             const std::function<void(KeychainJob&, Secret)>& finish, const std::function<void()>& done)
{
    if (secrets.empty())
        QTimer::singleShot(0, context, done);
    const auto left = std::make_shared<size_t>(secrets.size());
    for (const Secret secret : secrets) {
        auto* job = new KeychainJob("Keycleave"); // deletes itself
        job->setInsecureFallback(false);
        job->setKey(profile.id + (secret == Secret::Password ? "/password" : "/sentinel-password"));
        if (prepare)
            prepare(*job, secret);
        QObject::connect(job, &QKeychain::Job::finished, context, [=] {
            if (finish)
                finish(*job, secret);
            if (--*left == 0)
                done();
        });
        job->start();
    }
}

} // namespace

void read(const Profile& profile, QObject* context, const std::function<void(const Secrets&)>& done)
{
    const auto found = std::make_shared<Secrets>();
    const auto keep = [found](QKeychain::ReadPasswordJob& job, Secret secret) {
        if (job.error() == QKeychain::NoError)
            (*found)[secret] = job.textData().toStdString();
    };
    forEach<QKeychain::ReadPasswordJob>(profile, profile.secretsNeeded(), context, {}, keep, [=] { done(*found); });
}

void write(const Profile& profile, const Secrets& secrets, QObject* context, const std::function<void(bool)>& done)
{
    std::vector<Secret> given;
    for (const auto& [secret, text] : secrets)
        given.push_back(secret);
    const auto stored = std::make_shared<bool>(true);
    forEach<QKeychain::WritePasswordJob>(
        profile, given, context,
        [&](auto& job, Secret secret) { job.setTextData(QString::fromStdString(secrets.at(secret))); },
        [stored](auto& job, Secret) { *stored = *stored && job.error() == QKeychain::NoError; },
        [=] { done(*stored); });
}

void forget(const Profile& profile, QObject* context, const std::function<void()>& done)
{
    Profile all = profile;
    all.passwordFile.clear();
    all.sentinelPasswordFile.clear();
    forEach<QKeychain::DeletePasswordJob>(profile, all.secretsNeeded(), context, {}, {}, done);
}

} // namespace kc::keychain
