#include "app/cli/jobconnection.h"

#include "app/cli/console.h"
#include "core/store/connections.h"

namespace kc::cli {

Status checkWritable(const Profile& profile)
{
    if (profile.writable)
        return {};
    return fail(Error::Kind::Denied,
                QObject::tr("The connection “%1” is read-only. Allow writing in its settings, or use another.")
                    .arg(profile.name.isEmpty() ? profile.url : profile.name));
}

Result<Profile> connectionFor(const Profile& ofJob, const SourceArguments& arguments)
{
    if (!arguments.source.empty())
        return namedProfile(arguments.source);
    if (ofJob.id.isEmpty())
        return ofJob;
    KC_LET(saved, connections::list());
    const auto current = std::ranges::find(saved, ofJob.id, &Profile::id);
    return current == saved.end() ? ofJob : *current;
}

Status confirmStep(const Endpoint& endpoint, const QString& description)
{
    const QString question = QObject::tr("On %1: %2").arg(endpoint.address(), description);
    if (confirm(question))
        return {};
    return fail(Error::Kind::NeedsConsent,
                isSomeoneThere()
                    ? QObject::tr("Nothing was done.")
                    : QObject::tr("%1\nNothing was done, as nobody is at a terminal to confirm. Add --yes to go on.")
                          .arg(question));
}

Profile connectionToKeep(const Login& login)
{
    Profile profile = login.profile;
    if (!profile.id.isEmpty())
        return profile;
    const Endpoint& endpoint = login.endpoint;
    profile.hasPassword = !endpoint.password.empty();
    profile.hasSentinelPassword = endpoint.sentinel && !endpoint.sentinel->password.empty();
    if (profile.hasPassword && profile.passwordFile.isEmpty()
        && qgetenv("REDISCLI_AUTH").toStdString() != endpoint.password)
        say(QObject::tr("The job does not keep the password. Each step asks for it at a terminal; in a script, set "
                        "REDISCLI_AUTH or give --password-file."));
    return profile;
}

} // namespace kc::cli
