#include "app/cli/jobcommands.h"

#include "app/cli/splittext.h"
#include "core/base/bytes.h"
#include "core/journal/journal.h"
#include "core/keys/keylabels.h"

#include <QDir>

namespace kc::cli {
namespace {

Result<JobRecord> findJob(const std::string& id)
{
    return journal::find(QString::fromStdString(id));
}

bool holdsSomethingElse(const QString& path, const QByteArray& text)
{
    QFile file(path);
    return file.exists() && !(file.open(QIODevice::ReadOnly) && file.read(text.size() + 1) == text);
}

} // namespace

Exit listJobs()
{
    const journal::Listing listing = journal::list();
    std::vector<QStringList> rows{{QObject::tr("JOB"), QObject::tr("PHASE"), QObject::tr("NEXT"), QObject::tr("SERVER"),
                                   QObject::tr("PLAN"), QObject::tr("KEY")}};
    for (const JobRecord& job : listing.jobs) {
        const QString next = job.nextStep() ? fromUtf8(stepName(*job.nextStep())) : "-";
        rows.push_back({job.id, fromUtf8(phaseName(job.state.phase)),
                        journal::isRunning(job.id) ? QObject::tr("running") : next, job.connection.url,
                        job.plan.summary(), nameLabel(job.plan.source)});
    }
    std::ranges::for_each(listing.problems, say);
    const Exit printed = finishWith(print(table(rows)));
    return printed == Exit::Done && !listing.problems.isEmpty() ? Exit::Partial : printed;
}

Status exportJob(const std::string& id, const std::string& path)
{
    KC_LET(job, findJob(id));
    KC_LET(json, journal::exportJob(job.id));
    KC_LET(file, ExportFile::open(QString::fromStdString(path)));
    return writeWhole(file, json);
}

Status importJob(const std::string& path)
{
    KC_LET(job, journal::importJob(QString::fromStdString(path)));
    say(jobText(job));
    say(QObject::tr("Its steps connect to that server, unless you give them --connection. %1").arg(nextStepText(job)));
    return print(job.id + u'\n');
}

Status forgetJob(const std::string& id, bool evenUnderWay)
{
    KC_LET(job, findJob(id));
    return journal::forget(job.id, evenUnderWay);
}

Status writeCode(const CodeArguments& arguments)
{
    KC_LET(job, findJob(arguments.job));
    return writeFiles(generateFacade(job.plan, arguments.language, arguments.form), arguments);
}

Status writeFiles(const std::vector<GeneratedFile>& files, const CodeArguments& arguments)
{
    const QDir folder(QString::fromStdString(arguments.folder));
    for (const auto& [name, text] : files) {
        if (!arguments.mayReplace && holdsSomethingElse(folder.filePath(name), text))
            return fail(Error::Kind::File,
                        QObject::tr("%1 is there already. Add --force to replace it.").arg(folder.filePath(name)));
    }
    for (const auto& [name, text] : files) {
        const QString path = folder.filePath(name);
        QDir().mkpath(QFileInfo(path).path());
        KC_LET(file, ExportFile::open(path));
        KC_TRY(writeWhole(file, text));
        KC_TRY(print(path + u'\n'));
    }
    return {};
}

} // namespace kc::cli
