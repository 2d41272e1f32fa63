#include "core/hot/callcounter.h"
#include "tests/support/fixtures.h"

using namespace kc;
using namespace kc::test;

namespace {

// As the server writes it.
std::string echoed(std::string_view bytes)
{
    std::string text = " \"";
    for (const char c : bytes) {
        if (const size_t at = std::string_view("\\\"\n\r\t\a\b").find(c); at != std::string_view::npos)
            text += {'\\', "\\\"nrtab"[at]};
        else if (c >= ' ' && c <= '~')
            text += c;
        else
            text += "\\x" + QByteArray(1, c).toHex().toStdString();
    }
    return text + '"';
}

std::string line(const std::vector<std::string>& arguments, const std::string& source = "0 127.0.0.1:5")
{
    std::string text = "+1700000000.119735 [" + source + ']';
    for (const std::string& argument : arguments)
        text += echoed(argument);
    return text + "\r\n";
}

struct Sampling {
    CommandTable commands = CommandTable::builtIn();
    CallCounter counter{commands};
    MonitorParser parser{[this](const MonitorCall& call) { counter.count(call); }};

    QString finish(const CommandCounts& served = {}, double share = 1)
    {
        HotTick tick = counter.finishTick(served, share);
        tick.keepHottest();
        QStringList keys;
        for (const KeyHeat& heat : tick.keys)
            keys << QString("%1 %2r %3w").arg(fromUtf8(heat.key.name)).arg(heat.reads).arg(heat.writes);
        return keys.join(", ");
    }
};

} // namespace

class HeatTest : public QObject {
    Q_OBJECT
private slots:
    void linesSurviveAnyBytesAndChunking()
    {
        std::mt19937 random(7);
        using Call = std::tuple<int, bool, std::vector<std::string>>;
        std::vector<Call> sent;
        std::string stream = "+OK\r\n";
        for (int i = 0; i < 3000; ++i) {
            std::vector<std::string> arguments(1 + random() % 4);
            std::ranges::generate(arguments, [&] { return randomBytes(random); });
            const std::string peer =
                std::array{"127.0.0.1:1", "[::1]:53706", "unix:/run/a \"b].sock", "lua"}[random() % 4];
            sent.emplace_back(i % 16, peer == "lua", arguments);
            stream += line(arguments, std::to_string(i % 16) + ' ' + peer);
        }
        std::vector<Call> parsed;
        MonitorParser parser([&](const MonitorCall& call) {
            auto& arguments =
                std::get<2>(parsed.emplace_back(call.database, call.fromScript, std::vector<std::string>()));
            for (const auto& argument : call.arguments)
                arguments.emplace_back(argument.bytes);
        });
        for (size_t at = 0, size = 0; at < stream.size(); at += size) {
            size = 1 + random() % 90;
            parser.feed(std::string_view(stream).substr(at, size));
        }
        QVERIFY(parsed == sent);
    }

    void noiseCostsOnlyItsOwnLine()
    {
        std::mt19937 random(8);
        Sampling sampling;
        for (int i = 0; i < 2000; ++i) {
            const std::string whole = line({"EVAL", "s", randomBytes(random), "k"});
            sampling.parser.feed(whole.substr(0, random() % 45) + randomBytes(random, 30) + '\n');
            sampling.parser.feed(line({"GET", "clean"}));
        }
        QVERIFY(sampling.finish().startsWith("clean 2000r 0w"));
    }

    void aKeyAfterAHugeValueCounts()
    {
        Sampling sampling;
        sampling.parser.feed(line({"mset", "a", std::string(30 * MiB, 'x'), "b", "v"}));
        QCOMPARE(sampling.finish(), "a 0r 1w, b 0r 1w");
    }

    void aScriptCountsOnceForEachKey()
    {
        Sampling sampling;
        sampling.parser.feed(line({"EVAL", "…", "2", "k", "declared", "argument"}) + line({"get", "k"}, "0 lua")
                             + line({"set", "k", "v"}, "0 lua") + line({"get", "undeclared"}, "0 lua")
                             + line({"MGET", "m", "m"}));
        QCOMPARE(sampling.finish(), "declared 1r 0w, k 0r 1w, m 1r 0w, undeclared 1r 0w");
    }

    void samplesAreScaledToTheServersCounts()
    {
        Sampling sampling;
        for (int i = 0; i < 30; ++i)
            sampling.parser.feed(line({"GET", i < 20 ? "a" : "b"}) + line({"TYPE", "t"}) + line({"tYPE", "scanned"}));
        sampling.parser.feed(line({"SET", "bystander", "v"}));
        QCOMPARE(sampling.finish({{"get", 900}, {"type", 600}, {"set", 1'000'000}}, 0.1),
                 "a 600r 0w, b 300r 0w, t 300r 0w, bystander 0r 30w");
    }

    void memoryIsBoundedAndTheHotKeyStays()
    {
        Sampling sampling;
        for (int i = 0; i < 400'000; ++i) {
            sampling.parser.feed(line({"GET", i % 100 == 0 ? "hot" : "once:" + std::to_string(i)}));
            QVERIFY(sampling.counter.keysHeld() <= 50'000);
        }
        QVERIFY(sampling.finish().startsWith("hot 4000r"));
    }

    void aLongHistoryKeepsItsTotals()
    {
        HotTimeline timeline;
        for (int second = 0; second < 5000; ++second)
            timeline.add({second + 0.0,
                          second + 1.0,
                          1,
                          100,
                          {{{0, "steady"}, 30, 10}, {{0, second < 4990 ? "old" : "new"}, 50, 0}}});
        QVERIFY(timeline.ticks().size() <= HotTimeline::MaxTicks);
        const HotRanking whole = timeline.rank();
        QCOMPARE(whole.seconds, 5000.0);
        QCOMPARE(whole.keys[1].calls(), 40.0);
        QCOMPARE(whole.shareOf(whole.keys[1]), 0.4);
        QCOMPARE(timeline.rank(4990, 5000).keys[0].key.name, "new");
        QCOMPARE(timeline.series({0, "steady"}).front().reads, 30.0);
    }
};

QTEST_GUILESS_MAIN(HeatTest)
#include "tst_heat.moc"
