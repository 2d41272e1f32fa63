#include "core/facade/planfile.h"

#include "core/plan/layout.h"

#include <QLocale>
#include <QRegularExpression>

namespace kc {
namespace {

// How a language spells a plan. Each pattern takes its pieces through one call of QString::arg(), which does not look
// for placeholders in what it has put in.
struct Syntax {
    QString file;    // comment, name, settings
    QString setting; // name, value
    QString bytes;   // escaped text
    QString patterns;
    QString group; // name, TTL, patterns
    QString groups;
    QString bounds;
    QString yes = "true";
    QString integer = "%1";
    QString comment = "// ";
    QString use; // name, accessor, id
    QString id;
    QString noId;
};

Syntax syntaxOf(Language language)
{
    switch (language) {
    case Language::Java:
        return {.file = "%1\npackage keycleave;\n\npublic final class %2 {\n    private %2() {}\n\n"
                        "    public static Keycleave.Plan get() {\n"
                        "        Keycleave.Plan plan = new Keycleave.Plan();\n%3        return plan;\n    }\n}\n",
                .setting = "        plan.%1 = %2;\n",
                .bytes = "\"%1\"",
                .patterns = "new String[] {%1}",
                .group = "            new Keycleave.Group(%1, %2, %3),\n",
                .groups = "new Keycleave.Group[] {\n%1        }",
                .bounds = "new double[] {%1}",
                .integer = "%1L",
                .use = "Keycleave facade = new Keycleave(%1.get(), client);\nfacade.%2(%3).expire(60_000);",
                .id = "Keycleave.Bytes.of(id)",
                .noId = "Keycleave.Bytes.NO_ID"};
    case Language::Go:
        return {.file = "%1\npackage keycleave\n\nfunc %2() (plan Plan) {\n%3\treturn plan\n}\n",
                .setting = "\tplan.%1 = %2\n",
                .bytes = "\"%1\"",
                .patterns = "[]string{%1}",
                .group = "\t\t{Name: %1, TTLMs: %2, Patterns: %3},\n",
                .groups = "[]Group{\n%1\t}",
                .bounds = "[]float64{%1}",
                .use = "facade := keycleave.New(keycleave.%1(), client)\nerr := facade.%2(ctx, %3).Expire(time.Minute)",
                .id = "id",
                .noId = "\"\""};
    case Language::Python:
        return {.file = "%1\nimport keycleave\n\n%2 = keycleave.Plan(\n%3)\n",
                .setting = "    %1=%2,\n",
                .bytes = "b\"%1\"",
                .patterns = "[%1]",
                .group = "        keycleave.Group(name=%1, ttl_ms=%2, patterns=%3),\n",
                .groups = "[\n%1    ]",
                .bounds = "[%1]",
                .yes = "True",
                .comment = "# ",
                .use = "facade = keycleave.Facade(%1, client)\nfacade.%2(%3).expire(60_000)",
                .id = "id"};
    case Language::TypeScript:
        break;
    }
    return {.file = "%1\nimport { Plan } from \"./keycleave.ts\";\n\nexport const %2 = new Plan({\n%3});\n",
            .setting = "    %1: %2,\n",
            .bytes = "\"%1\"",
            .patterns = "[%1]",
            .group = "        { name: %1, ttlMs: %2, patterns: %3 },\n",
            .groups = "[\n%1    ]",
            .bounds = "[%1]",
            .use = "const facade = new Facade(%1, client);\nawait facade.%2(%3).expire(60_000);",
            .id = "id"};
}

QString capitalised(const QString& word)
{
    return word.left(1).toUpper() + word.mid(1);
}

// A member's name, from small words.
QString identifier(QStringList words, Language language)
{
    if (language == Language::Python)
        return words.join(u'_');
    for (qsizetype at = language == Language::Go ? 0 : 1; at < words.size(); ++at)
        words[at] = language == Language::Go && words[at] == "utc" ? "UTC" : capitalised(words[at]);
    return words.join(QString());
}

// "user:profile:*" gives user, profile, plan.
QStringList wordsNaming(const SplitPlan& plan)
{
    constexpr qsizetype MostBytes = 60;
    const QString start = QString::fromLatin1(plan.source.data(), std::ssize(plan.source)).left(MostBytes);
    QStringList words = start.toLower().split(QRegularExpression("[^a-z0-9]+"), Qt::SkipEmptyParts);
    if (words.isEmpty() || words.front().front().isDigit())
        words.prepend("split");
    return words << "plan";
}

class Settings {
public:
    explicit Settings(Language language)
        : m_language(language)
        , m_syntax(syntaxOf(language))
    {
    }

    const QString& text() const { return m_text; }

    void addWord(const QString& name, const QString& word) { add(name, u'"' + word + u'"'); }
    void addBytes(const QString& name, std::string_view bytes) { add(name, literal(bytes)); }
    void addInteger(const QString& name, int64_t value) { add(name, m_syntax.integer.arg(value)); }

    void addFlag(const QString& name, bool isSet)
    {
        if (isSet)
            add(name, m_syntax.yes);
    }

    // With the group that takes the rest, even where the plan only implies it.
    void addGroups(const Layout& layout)
    {
        QString lines;
        for (const std::string& label : layout.fixedLabels()) {
            QStringList patterns;
            for (const Group& group : layout.plan().groups) {
                for (const std::string& pattern : group.name == label ? group.patterns : std::vector<std::string>())
                    patterns << literal(pattern);
            }
            lines +=
                m_syntax.group.arg(literal(label), m_syntax.integer.arg(std::max<int64_t>(layout.ownTtlMs(label), 0)),
                                   m_syntax.patterns.arg(patterns.join(", ")));
        }
        add("groups", m_syntax.groups.arg(lines));
    }

    void addBounds(const std::vector<double>& bounds)
    {
        QStringList numbers;
        for (const double bound : bounds) {
            const QString number = QString::number(bound, 'g', QLocale::FloatingPointShortest);
            numbers << (number.contains(u'.') || number.contains(u'e') ? number : number + ".0");
        }
        add("bounds", m_syntax.bounds.arg(numbers.join(", ")));
    }

private:
    void add(const QString& name, const QString& value)
    {
        m_text += m_syntax.setting.arg(identifier(name.split(u' '), m_language), value);
    }

    QString literal(std::string_view bytes) const { return bytesLiteral(bytes, m_language); }

    Language m_language;
    Syntax m_syntax;
    QString m_text;
};

void addStrategy(Settings& settings, const SplitPlan& plan)
{
    switch (plan.strategy) {
    case Strategy::Buckets:
        settings.addInteger("buckets", plan.buckets);
        settings.addFlag("java hash", plan.bucketHash == BucketHash::JavaHashCode);
        break;
    case Strategy::Groups:
        settings.addGroups(Layout(plan));
        break;
    case Strategy::ScoreRanges:
        settings.addBounds(plan.bounds);
        break;
    case Strategy::Periods:
        settings.addFlag("monthly", plan.period == Period::Month);
        settings.addInteger("ms per unit", plan.timeUnit == TimeUnit::Second ? 1000 : 1);
        settings.addInteger("utc offset ms", int64_t{plan.utcOffsetMinutes} * 60'000);
        if (plan.type == KeyType::List)
            settings.addBytes("time after", plan.timeAfter);
        break;
    case Strategy::Pages:
        settings.addInteger("page size", plan.pageSize);
        break;
    case Strategy::Chunks:
        settings.addInteger("chunk bytes", plan.chunkBytes);
        break;
    case Strategy::JsonHash:
    case Strategy::JsonKeys:
        break;
    }
}

QString settingsOf(const SplitPlan& plan, Language language, FacadeForm form)
{
    const QJsonObject names = plan.toJson();
    Settings settings(language);
    settings.addWord("type", names["type"].toString());
    settings.addWord("strategy", names["strategy"].toString());
    settings.addBytes("source", plan.source);
    settings.addFlag("is family", plan.isFamily);
    settings.addBytes("template", plan.nameTemplate);
    if (form == FacadeForm::FollowsMarker)
        settings.addBytes("marker", markerKey(plan));
    settings.addBytes("lock", keyBeside(plan.source, "lock"));
    settings.addInteger("deadline ms", plan.deadlineMs);
    settings.addFlag("dual writes", plan.dualWrites);
    settings.addFlag("pushes left", plan.type == KeyType::List && plan.pushesLeft);
    addStrategy(settings, plan);
    return settings.text();
}

QString commentOn(const SplitPlan& plan, Language language, FacadeForm form, const QString& name)
{
    const Syntax syntax = syntaxOf(language);
    const QStringList type =
        plan.type == KeyType::SortedSet ? QStringList{"sorted", "set"} : QStringList{plan.toJson()["type"].toString()};
    QStringList lines{"Generated by Keycleave. Do not edit: the job and the application must agree on this plan.",
                      form == FacadeForm::Final
                          ? "This final form uses only the parts. Deploy it once the job will not be rolled back."
                          : "It follows the job's marker. Deploy it everywhere before the copy begins.",
                      QString("The client must use database %1. For example:").arg(plan.database), ""};
    const QString use = syntax.use.arg(name, identifier(type, language), plan.isFamily ? syntax.id : syntax.noId);
    for (const QString& line : use.split(u'\n'))
        lines << "    " + line;
    QString comment;
    for (const QString& line : lines)
        comment += (syntax.comment + line).trimmed() + u'\n';
    return comment;
}

} // namespace

// Java gets octal, and no backslash but those that start it, because its compiler reads \u before all else.
QString bytesLiteral(std::string_view bytes, Language language)
{
    QString escaped;
    for (const char c : bytes) {
        const uint byte = static_cast<unsigned char>(c);
        if (byte >= ' ' && byte <= '~' && c != '"' && c != '\\')
            escaped += QLatin1Char(c);
        else
            escaped += QString::asprintf(language == Language::Java ? "\\%03o" : "\\x%02x", byte);
    }
    return syntaxOf(language).bytes.arg(escaped);
}

GeneratedFile planFile(const SplitPlan& plan, Language language, FacadeForm form)
{
    const QStringList words = wordsNaming(plan);
    QString name = identifier(words, language);
    QString fileName;
    switch (language) {
    case Language::Java:
        name = capitalised(name);
        fileName = name + ".java";
        break;
    case Language::Go:
        fileName = words.join(u'_') + ".go";
        break;
    case Language::Python:
        fileName = name + ".py";
        name = name.toUpper();
        break;
    case Language::TypeScript:
        fileName = name + ".ts";
        break;
    }
    const QString text =
        syntaxOf(language).file.arg(commentOn(plan, language, form, name), name, settingsOf(plan, language, form));
    return {fileName, text.toLatin1()};
}

} // namespace kc
