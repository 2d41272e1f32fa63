#include "app/cli/console.h"

#include "core/base/platform.h"

#include <QFileInfo>

#include <iostream>

namespace kc::cli {

void say(const QString& message)
{
    std::cerr << message.toStdString() << '\n';
}

Exit complain(const Error& error)
{
    say("keycleave-cli: " + error.message);
    return error.kind == Error::Kind::Invalid ? Exit::Usage : Exit::Failed;
}

bool confirm(const QString& question)
{
    if (!platform::isInputTerminal() || !platform::isErrorTerminal())
        return false;
    std::cerr << QObject::tr("%1\nGo on? [y/N] ").arg(question).toStdString();
    std::string line;
    std::getline(std::cin, line);
    const QString answer = QString::fromStdString(line).trimmed().toLower();
    return answer == "y" || answer == "yes";
}

void follow(Job& job, const std::function<StatusLine()>& describe)
{
    constexpr auto clearLine = "\r\x1b[K";
    const bool isTerminal = platform::isErrorTerminal();
    QString lastReason;
    TimePoint lastSaid;
    while (!job.waitFor(100ms)) {
        if (platform::wasInterrupted())
            job.control().stop();
        const auto [status, reason] = describe();
        if (isTerminal)
            std::cerr << clearLine;
        if (!reason.isEmpty() && reason != lastReason && since(lastSaid) > 10s) {
            say(reason);
            lastReason = reason;
            lastSaid = now();
        }
        if (isTerminal) // without wrapping, so that the next one overwrites all of it
            std::cerr << "\x1b[?7l" << status.toStdString() << "\x1b[?7h";
    }
    if (isTerminal)
        std::cerr << clearLine;
}

Result<Endpoint> resolveSource(const std::string& source)
{
    const QString text = QString::fromStdString(source);
    if (!text.contains(u':') && !text.trimmed().startsWith(u'/'))
        return fail(Error::Kind::Invalid, QObject::tr("The source is not a URL. Write it like redis://host:6379."));
    KC_LET(endpoint, parseUrl(text));
    if (endpoint.password.empty())
        endpoint.password = qgetenv("REDISCLI_AUTH").toStdString();
    return endpoint;
}

Result<std::vector<ExportTarget>> openTargets(const ExportPaths& paths)
{
    const auto absolute = [](const std::string& path) {
        return QFileInfo(QString::fromStdString(path)).absoluteFilePath();
    };
    if (paths.csv && paths.json && absolute(*paths.csv) == absolute(*paths.json))
        return fail(Error::Kind::Invalid, QObject::tr("--csv and --json name the same file. Give each its own."));
    std::vector<ExportTarget> targets;
    for (const auto& [path, format] : {std::pair(paths.csv, ExportFormat::Csv), {paths.json, ExportFormat::Json}}) {
        if (!path)
            continue;
        KC_LET(file, ExportFile::open(QString::fromStdString(*path)));
        targets.push_back({std::move(file), format});
    }
    return targets;
}

QString table(const std::vector<QStringList>& rows)
{
    QList<qsizetype> widths(rows.front().size());
    for (const QStringList& row : rows) {
        for (qsizetype column = 0; column < row.size(); ++column)
            widths[column] = std::max(widths[column], row[column].size());
    }
    QString text;
    for (const QStringList& row : rows) {
        for (qsizetype column = 0; column + 1 < row.size(); ++column)
            text += row[column].rightJustified(widths[column]) + "  ";
        text += row.last() + u'\n';
    }
    return text;
}

Status print(const QString& text)
{
    KC_LET(output, ExportFile::open("-"));
    return output.write(text.toStdString());
}

} // namespace kc::cli
