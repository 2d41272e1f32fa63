#include "core/archive/archivereader.h"
#include "core/archive/archivewriter.h"
#include "core/base/text.h"
#include "core/remedy/keylist.h"
#include "core/remedy/trimrule.h"
#include "tests/support/fixtures.h"

#include <QJsonDocument>
#include <QTemporaryDir>

using namespace kc;
using namespace kc::test;
using Names = std::vector<std::string>;

// The readers of archives, lists of keys and times.
class RemedyFilesTest : public QObject {
    Q_OBJECT

    QString fileWith(const QByteArray& bytes)
    {
        QFile file(m_folder.filePath("input"));
        if (!file.open(QIODevice::WriteOnly) || file.write(bytes) < 0)
            throw std::runtime_error("cannot write");
        return file.fileName();
    }

    QByteArray archiveOf(const std::vector<archive::Row>& rows)
    {
        const QString path = m_folder.filePath("archive");
        QFile::remove(path);
        archive::Writer writer;
        must(writer.open(path, "0123456789ab", {}));
        must(writer.add(archive::Slice{rows[0][0], KeyType::Hash, archive::Section::Items, rows}));
        must(writer.add(archive::KeyEnd{rows[0][0], KeyType::Hash, std::ssize(rows)}));
        must(writer.finish());
        return readFile(path);
    }

    QString faultIn(const QByteArray& bytes) { return archive::verify(fileWith(bytes)).error_or(Error()).message; }

    QTemporaryDir m_folder;

private slots:
    void anyBytesComeBackAndEveryLineIsJson()
    {
        std::mt19937 random(1);
        for (int round = 0; round < 50; ++round) {
            std::vector<archive::Row> rows(20);
            for (archive::Row& row : rows)
                row = {randomBytes(random), randomBytes(random)};
            rows.push_back({"用户\u2028", "\xed\xa0\x80", "1800000000000"});
            const QByteArray bytes = archiveOf(rows);
            for (const QByteArray& line : bytes.trimmed().split('\n'))
                QVERIFY2(QJsonDocument::fromJson(line).isObject(), line);
            std::vector<archive::Row> found;
            const auto keep = [&](const archive::Slice& slice) {
                found = slice.rows;
                return Status();
            };
            must(archive::read(fileWith(bytes), {keep, [](const archive::KeyEnd&) { return Status(); }}));
            QVERIFY(found == rows);
        }
    }

    void anyDamageIsFound()
    {
        const QByteArray intact = archiveOf({{"a", "1"}, {"\xff", "2", "1800000000000"}});
        for (qsizetype at = 0; at + 1 < intact.size(); ++at) {
            QVERIFY2(!faultIn(intact.first(at)).isEmpty(), intact.first(at));
            QByteArray flipped = intact;
            flipped[at] = static_cast<char>(flipped[at] ^ (1 << (at % 8)));
            QVERIFY2(!faultIn(flipped).isEmpty(), flipped);
        }
        KC_VERIFY_MENTIONS(faultIn(intact + intact), "follows its end");
        KC_VERIFY_MENTIONS(faultIn(QByteArray(intact).replace("\"version\":1", "\"version\":2")), "later Keycleave");
        KC_VERIFY_MENTIONS(faultIn("REDIS0011"), "not a Keycleave archive");
        KC_VERIFY_MENTIONS(faultIn(intact.first(intact.indexOf('\n') + 1) + QByteArray(100'000, '[')), "line 2");
        QCOMPARE(faultIn("\xef\xbb\xbf" + QByteArray(intact).replace("\n", "\r\n") + "\r\n"), QString());
    }

    void aListOfKeysReadsAsItIsSaved()
    {
        const Names names{"a,b", "say \"hi\"", "=1", " padded ", "", "用户\xff"};
        const QByteArray csv =
            "db,key,note\n0,\"a,b\",\"two\nlines\"\n0,\"say \"\"hi\"\"\",\n0,\\x3d1,\n0, padded ,\n0,,\n0,用户\\xff,\n";
        for (const QByteArray& variant :
             {csv, QByteArray("\xef\xbb\xbf" + QByteArray(csv).replace("\n", "\r\n")),
              QByteArray("Big keys\n\n" + csv + ",,\n\n"),
              QByteArray(csv).replace(",", ";").replace("a;b", "a,b").replace("db;key", "DB;Key")})
            QCOMPARE(must(readKeyList(fileWith(variant), {})).names, names);

        const QString two = fileWith("db,key\n0,a\n3,b\n");
        KC_VERIFY_MENTIONS(readKeyList(two, {}).error().message, "Line 3 is of a second database");
        QCOMPARE(must(readKeyList(two, 3)).names, Names{"b"});
        KC_VERIFY_MENTIONS(readKeyList(fileWith("name\na\n"), {}).error().message, "no column");
        KC_VERIFY_MENTIONS(readKeyList(fileWith("key\na,b\n"), {}).error().message, "Line 2 has other columns");
        KC_VERIFY_MENTIONS(readKeyList(fileWith("key\n\"a\n"), {}).error().message, "quote");
        KC_VERIFY_MENTIONS(readKeyList(fileWith("key\ncaf\xe9s\n"), {}).error().message, "UTF-8");
    }

    void timesAreFoundInItems()
    {
        const auto timeIn = [](std::string_view item) { return remedy::timeInItem(item, "at").value_or(-1); };
        for (const char* item :
             {R"({"at": 1700000000})", "at=1700000000000,", "at:1700000000000000", "at 2023-11-14T22:13:20Z",
              R"("at":"2023-11-15 06:13:20.5+08:00")", "at=2023-11-14 22:13:20"})
            QCOMPARE(timeIn(item), 1'700'000'000'000);
        QCOMPARE(timeIn("at=2023-11-14"), 1'700'006'399'000);
        for (const char* item : {"", "at", "at=42", "at=20231114", "at=2023-13-01", "on=1700000000"})
            QCOMPARE(timeIn(item), -1);
    }
};

QTEST_GUILESS_MAIN(RemedyFilesTest)
#include "tst_remedyfiles.moc"
