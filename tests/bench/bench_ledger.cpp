// Fills a ledger from a synthetic source, and derives all that a user sees: bench_ledger KEYS

#include "core/report/exports.h"
#include "tests/support/fixtures.h"

#include <QCoreApplication>

#include <cstdio>

using namespace kc;
using namespace kc::test;

namespace {

constexpr int64_t BigEvery = 100'000;

// In the order of a hash, as a scan gives them. The first of each batch comes twice.
void fill(Ledger& ledger, int64_t count)
{
    constexpr std::array prefixes{"session:", "user:", "feed:", "tags:", "rank:"};
    ledger.access().expect(count);
    std::vector<std::pair<std::string, KeyFacts>> batch(250);
    for (int64_t i = 0; i < count;) {
        const auto keys = std::span(batch).first(std::min(batch.size(), static_cast<size_t>(count - i)));
        Ledger::Access access = ledger.access();
        for (auto& [name, facts] : keys) {
            const uint32_t hashed = static_cast<uint32_t>(i) * 2'654'435'761U;
            const int64_t mixed = hashed;
            const auto kind = static_cast<size_t>(i % 5);
            appendNumber(name = prefixes[kind], mixed);
            name += kind == 1 ? ":profile" : "";
            facts = {i++ % BigEvery == 0 ? 2 * MiB : 60 + mixed % 200, 3, NoExpiry, static_cast<KeyType>(kind + 1),
                     Accuracy::Exact};
            access.prefetch(0, name);
        }
        for (const auto& [name, facts] : keys)
            access.put(0, name, facts);
        access.put(0, keys[0].first, keys[0].second);
    }
}

} // namespace

int main(int argc, char** argv)
{
    const QCoreApplication application(argc, argv);
    const int64_t count = QCoreApplication::arguments().value(1).toLongLong();
    TimePoint mark = now();
    const auto lap = [&] { return since(std::exchange(mark, now())) / 1ns / static_cast<double>(count); };

    Ledger ledger;
    fill(ledger, count);
    const double filling = lap();
    const KeySnapshot keys = ledger.snapshot();
    const Totals totals = Totals::of(*keys, {});
    const auto tree = PatternTree::build(keys);
    const auto view = runQuery(keys, {});
    const double deriving = lap();
    ExportFile file = must(ExportFile::open("/dev/null"));
    must(exportLedger(file, ExportFormat::Csv, *view, {}, JobControl()));
    const double exporting = lap();

    std::printf("%.0f %.0f %.0f %.0f\n", filling, deriving, exporting, memoryBytes("VmHWM:"));
    const int64_t bigListed = runQuery(keys, {{.minSeverity = Severity::Big}})->shown.keys;
    return totals.all.keys == count && tree->node(RootPattern).total == totals.all
            && bigListed == (count + BigEvery - 1) / BigEvery
        ? 0
        : 1;
}
