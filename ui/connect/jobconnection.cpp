#include "ui/connect/jobconnection.h"

#include "core/store/connections.h"
#include "ui/base/widgets.h"

namespace kc::ui {

void chooseJobConnection(QWidget* parent, const JobRecord& job, const std::function<void(const Profile&)>& onChosen)
{
    Profile profile = job.connection;
    const std::vector<Profile> saved = connections::list().value_or(std::vector<Profile>());
    if (const auto found = std::ranges::find(saved, profile.id, &Profile::id); found != saved.end()) {
        onChosen(*found);
        return;
    }
    profile.id.clear();
    QStringList lines{
        QObject::tr("Connect to %1? This job's connection is not among your saved ones.").arg(profile.url)};
    if (!profile.sshHost.isEmpty())
        lines << QObject::tr("It goes through the SSH host %1.").arg(profile.sshHost);
    if (!profile.addressMap.isEmpty())
        lines << QObject::tr("It reaches nodes by the address map %1.").arg(profile.addressMap);
    askConsent(parent, lines.join(u'\n'), QObject::tr("Connect"), [onChosen, profile] { onChosen(profile); });
}

} // namespace kc::ui
