#include "app/cli/connectioncommands.h"

#include "core/store/connections.h"
#include "core/store/keychain.h"
#include "core/topology/access.h"

namespace kc::cli {
namespace {

Status add(const AddArguments& arguments)
{
    Profile profile = arguments.profile;
    Secrets secrets;
    KC_TRY(profile.normalise(secrets));
    profile.hasPassword = arguments.askPassword || secrets.contains(Secret::Password);
    profile.hasSentinelPassword = arguments.askSentinelPassword;
    for (const Secret secret : profile.secretsNeeded()) {
        const auto typed =
            secrets.contains(secret) ? std::nullopt : ask({Prompt::Kind::Secret, profile.promptFor(secret)});
        if (typed)
            secrets[secret] = typed->toStdString();
    }
    KC_TRY(connections::save(profile));
    bool stored = false;
    awaitCall([&](QObject* context, const auto& finish) {
        keychain::write(profile, secrets, context, [&stored, finish](bool all) {
            stored = all;
            finish();
        });
    });
    say((profile.writable ? QObject::tr("Saved “%1”.") : QObject::tr("Saved “%1”, read-only.")).arg(profile.name));
    if (!stored || secrets.size() < profile.secretsNeeded().size())
        say(QObject::tr("Its password is not in a keychain, so it will be asked for."));
    return {};
}

Status remove(const QString& name)
{
    KC_LET(profile, connections::find(name));
    if (!profile)
        return fail(Error::Kind::Other,
                    QObject::tr("No saved connection has that name. See keycleave-cli connections list."));
    KC_TRY(connections::remove(*profile));
    awaitCall([&](QObject* context, const auto& finish) { keychain::forget(*profile, context, finish); });
    return {};
}

} // namespace

Exit listConnections()
{
    return finishWith(connections::list().and_then([](const std::vector<Profile>& profiles) {
        std::vector<QStringList> rows{{QObject::tr("NAME"), QObject::tr("ACCESS"), QObject::tr("ADDRESS")}};
        for (const Profile& profile : profiles)
            rows.push_back({profile.name, profile.writable ? QObject::tr("writable") : QObject::tr("read-only"),
                            profile.sshHost.isEmpty()
                                ? profile.url
                                : QObject::tr("%1 through %2").arg(profile.url, profile.sshHost)});
        return print(table(rows));
    }));
}

Exit addConnection(const AddArguments& arguments)
{
    return finishWith(add(arguments));
}

Exit removeConnection(const std::string& name)
{
    return finishWith(remove(QString::fromStdString(name)));
}

Exit testConnection(const SourceArguments& arguments)
{
    const Result<Endpoint> endpoint = resolveSource(arguments);
    if (!endpoint)
        return complain(endpoint.error());
    Result<AccessReport> report;
    Job job([&](JobControl& control) { report = checkAccess(*endpoint, control); });
    follow(job, [] { return StatusLine{QObject::tr("Testing…"), {}}; });
    if (!report)
        return complain(report.error());
    QString text = (QStringList(report->summary) + report->problems).join(u'\n') + u'\n';
    for (const Permission& permission : report->permissions)
        text += permission.isAllowed ? QObject::tr("yes  %1\n").arg(permission.commands)
                                     : QObject::tr("no   %1: %2\n").arg(permission.commands, permission.consequence);
    const Exit printed = finishWith(print(text));
    return printed == Exit::Done && !report->problems.isEmpty() ? Exit::Partial : printed;
}

} // namespace kc::cli
