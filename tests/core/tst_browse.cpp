#include "core/browse/keybrowser.h"
#include "tests/support/fixtures.h"

using namespace kc;
using namespace kc::test;

class BrowseTest : public ServerSuite {
    Q_OBJECT
private:
    int64_t bytesSent() { return server().info().number("total_net_output_bytes").value_or(0); }

    void addCollections(int length)
    {
        server().call({"EVAL", R"(
            for i = 1, tonumber(ARGV[1]) do
                local value = string.rep('v', 10 + i % 80)
                redis.call('hset', 'hash', 'field:' .. i, value)
                redis.call('sadd', 'set', value .. i)
                redis.call('zadd', 'zset', i, value .. i)
                redis.call('rpush', 'list', value)
                redis.call('xadd', 'stream', '*', 'f', value)
            end)",
                       "0", std::to_string(length)});
    }

    JobControl m_control;

private slots:
    void aKeyIsMeasuredByName()
    {
        server().call({"SELECT", "4"});
        addHashWithHiddenWeight(server(), "h");
        KeyBrowser browser(server().endpoint(), m_control);
        QCOMPARE(must(browser.measure({4, "h"}, {})),
                 (KeyFacts{server().exactSize("h"), 301, NoExpiry, KeyType::Hash, Accuracy::Exact}));
        QVERIFY(must(browser.measure({0, "h"}, {})).gone);
        QCOMPARE(server().callsOf("scan"), 0);
    }

    void pagesCoverEveryElement()
    {
        addCollections(10'500);
        KeyBrowser browser(server().endpoint(), m_control);
        for (const char* key : {"hash", "set", "zset", "list", "stream"}) {
            must(browser.open({0, key}));
            std::set<std::string> names;
            for (ContentPage page; !page.isLast;) {
                page = must(browser.nextPage());
                QVERIFY(page.elements.size() < 2 * KeyBrowser::PageElements);
                for (const ScannedElement& element : page.elements) {
                    names.insert(element.name);
                    QVERIFY((element.name + element.value).contains("vvvvvvvvvv"));
                }
            }
            QCOMPARE(names.size(), 10'500U);
        }
    }

    void onlyASliceOfAHugeStringIsRead()
    {
        server().call({"SETRANGE", "blob", "200000000", "end"});
        server().call({"SETRANGE", "blob", std::to_string(ElementReader::StringSlice), "second"});
        const int64_t before = bytesSent();
        KeyBrowser browser(server().endpoint(), m_control);
        QCOMPARE(must(browser.open({0, "blob"})).length, 200'000'003);
        QCOMPARE(must(browser.nextPage()).elements.at(0).valueLength, ElementReader::StringSlice);
        QVERIFY(must(browser.nextPage()).elements.at(0).value.starts_with("second"));
        QVERIFY(bytesSent() - before < 200 * KiB);
    }

    void aHugeFieldIsLeftOnTheServer()
    {
        addHashWithHiddenWeight(server(), "h");
        const int64_t before = bytesSent();
        KeyBrowser browser(server().endpoint(), m_control);
        must(browser.open({0, "h"}));
        std::map<std::string, ScannedElement> fields;
        for (ContentPage page; !page.isLast;) {
            page = must(browser.nextPage());
            for (const ScannedElement& element : page.elements)
                fields[element.name] = element;
        }
        QCOMPARE(fields.size(), 301U);
        QCOMPARE(fields["f7"].value, "v");
        QCOMPARE(fields["huge"].valueLength, 5'000'000);
        QVERIFY(bytesSent() - before < 200 * KiB);
    }

    void aWalkModelsTheSizeClosely()
    {
        addCollections(30'000);
        QTest::qWait(200);
        // Without CONFIG, even a server that keeps running totals has to be walked.
        KeyBrowser browser(server().addUser("u", "~* +@all -config"), m_control);
        for (const char* key : {"hash", "set", "zset", "list", "stream"}) {
            double progress = 0;
            const KeyFacts facts = must(browser.refine({0, key}, [&](double fraction) { progress = fraction; }));
            QCOMPARE(facts.accuracy, Accuracy::Modelled);
            QCOMPARE(progress, 1.0);
            KC_VERIFY_NEAR(facts.bytes, server().exactSize(key), 0.16);
        }
    }

    void aKeyThatChangesItsTypeSaysSo()
    {
        addCollections(500);
        KeyBrowser browser(server().endpoint(), m_control);
        must(browser.open({0, "list"}));
        server().call({"SET", "list", "now a string"});
        KC_VERIFY_MENTIONS(browser.nextPage().error().message, "changed its type");
        QCOMPARE(must(browser.measure({0, "list"}, {})).type, KeyType::String);
    }
};

QTEST_GUILESS_MAIN(BrowseTest)
#include "tst_browse.moc"
