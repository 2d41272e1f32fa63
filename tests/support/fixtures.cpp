#include "tests/support/fixtures.h"

namespace kc::test {

using namespace std::string_literals;

const std::vector<std::string>& awkwardNames()
{
    static const std::vector<std::string> names{"a,b",
                                                "a\"b",
                                                "two\nlines",
                                                "=1+1",
                                                "-2",
                                                "@sum",
                                                "<b>x</b>",
                                                "",
                                                " padded ",
                                                "back\\slash\\x41",
                                                "%1 & %2",
                                                "\xac\xed\x00\x05t\x00\x03"
                                                "a:b"s,
                                                "\xd3\xc3\xbb\xa7:1",
                                                "用户:1"};
    return names;
}

std::string randomBytes(std::mt19937& random, size_t longest)
{
    static const std::vector<std::string> pieces{"\\", "x",  "\"",   "\n", "\r",   "\0"s,      ",",
                                                 ":",  "*",  " ",    "]",  "4",    "1a",       "=",
                                                 "用", "😀", "\xe7", "_",  "\xff", "\xd3\xc3", "-"};
    std::string bytes;
    for (size_t count = random() % (longest + 1); count > 0; --count)
        bytes += random() % 4 == 0 ? std::string(1, static_cast<char>(random())) : pieces[random() % pieces.size()];
    return bytes;
}

void fillMixed(TestServer& server, int count)
{
    constexpr int step = 200'000; // a script must not run for long enough to make the server answer BUSY
    for (int first = 1; first <= count; first += step) {
        server.call({"EVAL", R"(
            for i = tonumber(ARGV[1]), tonumber(ARGV[2]) do
                local kind = i % 10
                if kind == 0 then redis.call('set', 'session:' .. redis.sha1hex(i), 'v', 'EX', 100000)
                elseif kind < 5 then redis.call('set', 'session:' .. redis.sha1hex(i), string.rep('v', 1 + i % 90))
                elseif kind < 7 then redis.call('hset', 'user:' .. i .. ':profile', 'a', i, 'b', 'x')
                elseif kind == 7 then redis.call('rpush', 'feed:' .. i, 'a', 'b', 'c')
                elseif kind == 8 then redis.call('sadd', 'tags:' .. i, 'a', 'b')
                else redis.call('zadd', 'rank:' .. i, 1, 'a') end
            end)",
                     "0", std::to_string(first), std::to_string(std::min(count, first + step - 1))});
    }
}

void addHashWithHiddenWeight(TestServer& server, const std::string& key)
{
    server.call({"EVAL", "for i = 1, 300 do redis.call('hset', KEYS[1], 'f' .. i, 'v') end", "1", key});
    server.call({"HSET", key, "huge", std::string(5'000'000, 'x')});
}

ScanResult resultOf(Scan& scan)
{
    const KeySnapshot keys = scan.ledger()->snapshot();
    ScanResult result{scan.progress(), keys};
    for (KeyId id = 0; id < keys->size(); ++id) {
        if (const ListedKey key = keys->listed(id); !key.facts.gone) {
            result.keys[key.ref] = key.facts;
            ++result.rows;
        }
    }
    return result;
}

ScanResult runScan(const Endpoint& endpoint, const ScanOptions& options)
{
    Scan scan(endpoint, options);
    JobControl control;
    scan.run(control);
    return resultOf(scan);
}

ScanUnderWay::ScanUnderWay(const Endpoint& endpoint, ScanProgress::Phase phase)
    : m_scan(endpoint, {.pace = Pace::Gentle})
    , m_job([this](JobControl& control) { m_scan.run(control); })
{
    while ((progress().phase != phase || progress().done < 1000) && !m_job.waitFor(1ms)) {}
    control().setPaused(true);
    if (progress().phase != phase)
        throw std::runtime_error("the scan was not caught under way");
}

ScanResult ScanUnderWay::finish()
{
    control().setPaused(false);
    if (!m_job.waitFor(120s))
        throw std::runtime_error("the scan did not end");
    return resultOf(m_scan);
}

WatchProgress runWatch(const Endpoint& endpoint, Seconds duration, bool mayRunUnguarded)
{
    HotWatch hot(endpoint, {duration, Pace::Auto, mayRunUnguarded});
    JobControl control;
    hot.run(control);
    return hot.progress();
}

std::map<std::string, KeyHeat> heatByName(const WatchProgress& progress)
{
    if (progress.error)
        throw std::runtime_error(progress.error->message.toStdString());
    std::map<std::string, KeyHeat> keys;
    for (const KeyHeat& heat : progress.timeline.rank().keys)
        keys[heat.key.name] = heat;
    return keys;
}

QString documentedAcl(const QString& purpose)
{
    const QString manual = readFile(KEYCLEAVE_DOCS "/access.md");
    return manual.section("```acl-" + purpose, 1).section("```", 0, 0).simplified();
}

double memoryBytes(const QByteArray& field)
{
    const QByteArray status = readFile("/proc/self/status");
    return status.mid(status.indexOf(field) + field.size(), 20).simplified().split(' ')[0].toDouble() * KiB;
}

QList<CsvRecord> readCsv(const QByteArray& csv)
{
    static const QRegularExpression field(R"re(\G(?:"((?:[^"]++|"")*+)"|([^",\n]*+))([,\n]))re");
    const QString text = QString::fromUtf8(csv).remove(QChar::ByteOrderMark);
    QList<QStringList> lines{{}};
    qsizetype end = 0;
    for (const QRegularExpressionMatch& match : field.globalMatch(text)) {
        lines.last() << match.captured(1).replace("\"\"", "\"") + match.captured(2);
        if (match.capturedView(3) == u"\n")
            lines.emplace_back();
        end = match.capturedEnd();
    }
    if (end != text.size() || !lines.takeLast().isEmpty() || lines.isEmpty())
        throw std::runtime_error("not CSV");
    QList<CsvRecord> records;
    for (const QStringList& line : lines.mid(1)) {
        if (line.size() != lines[0].size())
            throw std::runtime_error("a CSV record has the wrong number of fields");
        CsvRecord& record = records.emplace_back();
        for (qsizetype i = 0; i < line.size(); ++i)
            record[lines[0][i]] = line[i];
    }
    return records;
}

QByteArray readFile(const QString& path)
{
    QFile file(path);
    return file.open(QIODevice::ReadOnly) ? file.readAll() : QByteArray();
}

} // namespace kc::test
