#include "core/base/text.h"
#include "core/base/units.h"
#include "core/browse/valueformat.h"
#include "tests/support/fixtures.h"

using namespace kc;
using namespace kc::test;
using namespace std::string_literals;

class TextTest : public QObject {
    Q_OBJECT
private slots:
    void namesHaveOneTextForm()
    {
        QCOMPARE(printable("user:1 é 用户 😀"), "user:1 é 用户 😀");
        QCOMPARE(printable("a\\b\n\0"s), R"(a\\b\x0a\x00)");
        QCOMPARE(printable("\xd3\xc3\xbb\xa7:1"), R"(\xd3û\xa7:1)");
        QCOMPARE(printable("\xc0\xaf \xed\xa0\x80 \xe7\x94"), R"(\xc0\xaf \xed\xa0\x80 \xe7\x94)");
        QCOMPARE(printable("zero\u200bwidth"), R"(zero\xe2\x80\x8bwidth)");
    }

    void namesCanBeShownAsGb18030()
    {
        QCOMPARE(printable("\xd3\xc3\xbb\xa7:1", Charset::Gb18030), "用户:1");
        QCOMPARE(bytesFromText("用户:1", Charset::Gb18030), "\xd3\xc3\xbb\xa7:1");
        QCOMPARE(printable("\xd3", Charset::Gb18030), R"(\xd3)");
    }

    void everyNameReadsBack()
    {
        std::mt19937 random(1);
        for (int round = 0; round < 20'000; ++round) {
            const std::string bytes = randomBytes(random);
            for (const Charset charset : {Charset::Utf8, Charset::Gb18030}) {
                const QString text = printable(bytes, charset);
                QCOMPARE(QByteArray::fromStdString(bytesFromText(text, charset)), QByteArray::fromStdString(bytes));
                QVERIFY(std::ranges::none_of(text, [](QChar c) { return c.category() == QChar::Other_Control; }));
            }
        }
    }

    void typedNamesAndGlobs()
    {
        QCOMPARE(bytesFromText(R"(App\Models\xAB\x4)"), "App\\Models\xab\\x4");
        QCOMPARE(globFromText(R"(a\*b:*\x2a\\\xff)"), "a\\*b:*\\*\\\\\xff");
    }

    void sizesAsPeopleTypeThem()
    {
        QCOMPARE(must(parseBytes("512")), 512);
        QCOMPARE(must(parseBytes(" 10k ")), 10 * KiB);
        QCOMPARE(must(parseBytes("1.5 MB")), 3 * MiB / 2);
        QCOMPARE(must(parseBytes("2GiB")), 2 * GiB);
        QCOMPARE(must(parseBytes("1,048,576 bytes")), MiB);
        QCOMPARE(must(parseCount(" 5,000")), 5000);
        for (const char* bad : {"", "-1", "1,5 MB", "1,500 MB", "ten", "1e99", "99999999 TB"})
            QVERIFY2(!parseBytes(bad), bad);
        for (const int64_t bytes : {int64_t{0}, int64_t{1025}, 100 * MiB})
            QCOMPARE(must(parseBytes(exactBytesText(bytes))), bytes);
    }

    void figuresRead()
    {
        QCOMPARE(formatBytes(999), "999 B");
        QCOMPARE(formatBytes(MiB - 1), "1.0 MiB");
        QCOMPARE(formatCount(1234567), "1,234,567");
        QCOMPARE(formatShare(0.999), ">99%");
        QCOMPARE(formatDuration(7500s), "2 h 5 min");
    }

    void valuesAreShownWithoutBeingChanged()
    {
        QCOMPARE(
            formatValue("{\"z\":12345678901234567890,\"a\":[\"x,\\\"y\"],\n\"e\":{},\"cut\":\"of", ValueFormat::Json),
            "{\n  \"z\": 12345678901234567890,\n  \"a\": [\n    \"x,\\\"y\"\n  ],\n  \"e\": {},\n  \"cut\": \"of");
        QCOMPARE(formatValue("A\0"s, ValueFormat::Hex, Charset::Utf8, 32).simplified(), "00000020 41 00 A.");
        QCOMPARE(formatValue("a\nb\xff", ValueFormat::Text), "a\nb\\xff");
        QCOMPARE(guessFormat("\xac\xed\x00\x05t"s), ValueFormat::Hex);
    }
};

QTEST_GUILESS_MAIN(TextTest)
#include "tst_text.moc"
