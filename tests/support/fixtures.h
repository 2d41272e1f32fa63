#pragma once

#include "core/hot/hotwatch.h"
#include "core/scan/scan.h"
#include "tests/support/testserver.h"

#include <random>

namespace kc::test {

// Names that have broken other tools.
const std::vector<std::string>& awkwardNames();

// Short, and rich in the bytes that parsers get wrong.
std::string randomBytes(std::mt19937& random, size_t longest = 12);

// `count` small keys of five types, of which a tenth expire.
void fillMixed(TestServer& server, int count);

// 300 small fields and one of 5 MB.
void addHashWithHiddenWeight(TestServer& server, const std::string& key);

struct ScanResult {
    ScanProgress progress;
    KeySnapshot table;
    std::map<KeyRef, KeyFacts> keys; // those that still exist
    size_t rows = 0;                 // likewise, but counting any repeats

    const KeyFacts& operator[](const std::string& name) const { return keys.at({0, name}); }
    QString error() const { return progress.error ? progress.error->message : QString(); }
};

ScanResult resultOf(Scan& scan);
ScanResult runScan(const Endpoint& endpoint, const ScanOptions& options = {});

// A scan on its own thread, paused once it has done some of a phase but not all.
class ScanUnderWay {
public:
    explicit ScanUnderWay(const Endpoint& endpoint, ScanProgress::Phase phase = ScanProgress::Phase::Sizing);

    JobControl& control() { return m_job.control(); }
    ScanProgress progress() const { return m_scan.progress(); }
    ScanResult finish();

private:
    Scan m_scan;
    Job m_job;
};

WatchProgress runWatch(const Endpoint& endpoint, Seconds duration = 1s, bool mayRunUnguarded = false);
std::map<std::string, KeyHeat> heatByName(const WatchProgress& progress);

// The rules that the manual gives for "scan", "watch", "write" or "sentinel".
QString documentedAcl(const QString& purpose);
double memoryBytes(const QByteArray& field); // of /proc/self/status

// A strict RFC 4180 reader that shares nothing with the writer.
using CsvRecord = QMap<QString, QString>;
QList<CsvRecord> readCsv(const QByteArray& csv);
QByteArray readFile(const QString& path);

} // namespace kc::test

#define KC_VERIFY_COMPLETE(scan, count)                                                                                \
    do {                                                                                                               \
        const ScanResult& checked = scan;                                                                              \
        QVERIFY2(checked.progress.isComplete(), qPrintable(checked.error() + checked.progress.gaps.join(u' ')));       \
        QCOMPARE(checked.rows, size_t{count});                                                                         \
    } while (false)
