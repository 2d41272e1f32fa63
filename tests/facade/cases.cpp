#include "tests/facade/cases.h"

#include "core/base/text.h"
#include "tests/support/fixtures.h"

#include <QDateTime>
#include <QRegularExpression>

#include <set>

namespace kc::test {
namespace {

constexpr int64_t ExpiryToleranceMs = 10; // as in Keycleave's own comparison

// Each language prints numbers in its own way.
QStringList wordsOf(const QString& answer, bool hasScores)
{
    QStringList words;
    for (const QString& word : answer.split(u' ', Qt::SkipEmptyParts)) {
        bool isNumber = false;
        const double number = QString(word).replace("Infinity", "inf").toDouble(&isNumber);
        words << (hasScores && isNumber ? QString::number(number, 'g', 17)
                                        : caseWord(word == "''" ? "" : bytesFromText(word)));
    }
    return words;
}

bool isAbout(int64_t expiry, int64_t ttlMs)
{
    const int64_t left = expiry - QDateTime::currentMSecsSinceEpoch();
    return ttlMs == NoExpiry ? expiry == NoExpiry : left > ttlMs / 2 && left <= ttlMs;
}

// Empty if there is none.
QString faultInExpiry(const Subject& subject, int64_t ttlMs)
{
    const std::string state = subject.state();
    std::set<int64_t> expiries;
    if (state != "done")
        expiries.insert(subject.expiryOf(subject.source()));
    for (const std::string& label : state == "none" ? std::vector<std::string>() : subject.labels()) {
        const int64_t expiry = subject.expiryOf(subject.part(label));
        const int64_t own = subject.layout().ownTtlMs(label);
        if (own == NoExpiry || state != "done")
            expiries.insert(expiry);
        else if (!isAbout(expiry, own))
            return "no TTL of its own on " + printable(label);
    }
    if (expiries.empty())
        return "no key";
    const int64_t first = *expiries.begin();
    const int64_t last = *expiries.rbegin();
    return isAbout(first, ttlMs) && last - first <= ExpiryToleranceMs ? "" : QString("%1 to %2").arg(first).arg(last);
}

} // namespace

void runCase(Driver& driver, const Subject& subject, const QString& line)
{
    static const QRegularExpression sign(" [=~] ");
    const qsizetype at = line.indexOf(sign);
    const QString call = line.left(at);
    const QString expected = at < 0 ? "" : line.mid(at + 3);
    QString answer;
    if (call == "ttl") {
        answer = faultInExpiry(subject, expected.toLongLong());
        if (answer.isEmpty())
            return;
    } else {
        answer = driver.ask(subject, call);
        const bool hasScores = subject.plan().type == KeyType::SortedSet;
        const QStringList got = wordsOf(answer, hasScores);
        const QStringList wanted = wordsOf(expected, hasScores);
        if (got == wanted || (at >= 0 && line[at + 1] == u'~' && std::ranges::is_permutation(got, wanted)))
            return;
    }
    throw std::runtime_error(QString("%1, %2, at %3: “%4” gave “%5”")
                                 .arg(driver.name(), subject.name(), printable(subject.state()), line, answer)
                                 .toStdString());
}

void runBlock(Driver& driver, const Subject& subject, const QString& block)
{
    static const QStringList lines =
        QString(readFile(KEYCLEAVE_FACADE_TESTS "/cases.txt")).split(u'\n', Qt::SkipEmptyParts);
    const QJsonObject plan = subject.plan().toJson();
    bool applies = false;
    int cases = 0;
    for (const QString& line : lines) {
        if (line.startsWith(u'[')) {
            const QStringList words = line.mid(1).chopped(1).split(u' ');
            applies = words[0] == block && words[1] == plan["type"].toString()
                && (words.size() == 2 || words.contains(plan["strategy"].toString()));
        } else if (applies && !line.startsWith(u'#')) {
            runCase(driver, subject, line);
            ++cases;
        }
    }
    if (cases == 0)
        throw std::runtime_error(("no cases “" + block + "” for " + subject.name()).toStdString());
}

} // namespace kc::test
