#include "core/advice/advicejson.h"

#include "core/advice/profilelabels.h"

#include <QJsonArray>

namespace kc {
namespace {

constexpr int FormatVersion = 1;

QJsonValue number(std::optional<int64_t> value)
{
    return value.value_or(NotKnown) == NotKnown ? QJsonValue() : QJsonValue(static_cast<qint64>(value.value_or(0)));
}

QJsonValue text(const QString& value)
{
    return value.isEmpty() ? QJsonValue() : QJsonValue(value);
}

template <typename Items, typename Convert>
QJsonArray arrayOf(const Items& items, const Convert& convert)
{
    QJsonArray array;
    for (const auto& item : items)
        array.append(convert(item));
    return array;
}

QJsonObject itemJson(const Advice& advice)
{
    return {{"kind", fromUtf8(adviceName(advice.kind))},
            {"title", advice.title},
            {"evidence", advice.evidence},
            {"gain", advice.gain},
            {"cost", advice.cost},
            {"saved_bytes", number(advice.savedBytes)},
            {"code", text(advice.code)}};
}

QJsonObject fieldJson(const FieldRate& field)
{
    return {{"name", printable(field.name)},    {"reads_per_s", field.reads},
            {"writes_per_s", field.writes},     {"sampled", number(field.sampled)},
            {"changed", number(field.changed)}, {"expiring", number(field.expiring)}};
}

QJsonObject groupJson(const ProposedGroup& proposed)
{
    return {{"name", printable(proposed.group.name)},
            {"patterns", arrayOf(proposed.group.patterns, [](const std::string& one) { return printable(one); })},
            {"reads_per_s", proposed.reads},
            {"writes_per_s", proposed.writes},
            {"bytes", number(proposed.bytes)}};
}

} // namespace

QJsonObject adviceJson(const Diagnosis& diagnosis, const std::vector<Advice>& advice)
{
    const KeyProfile& profile = diagnosis.profile;
    const KeyFacts facts = profile.facts.gone ? KeyFacts() : profile.facts;
    const auto bandJson = [&](size_t band) {
        return QJsonObject{{"up_to_bytes", number(band + 1 < SizeBand::Count ? SizeBand::limit(band) : NotKnown)},
                           {"elements", number(profile.histogram[band].elements)},
                           {"bytes", number(profile.histogram[band].bytes)}};
    };
    const auto elementJson = [](const SizedElement& element) {
        return QJsonObject{{"name", printable(element.name)}, {"bytes", number(element.bytes)}};
    };
    const auto findingJson = [](const Finding& finding) {
        return QJsonObject{{"kind", fromUtf8(bigKindName(finding.kind))}, {"evidence", finding.evidence}};
    };
    std::vector<FieldRate> fields = diagnosis.fields;
    std::erase_if(fields, [](const FieldRate& field) { return !field.isNotable(); });
    return {{"version", FormatVersion},
            {"db", profile.key.database},
            {"key", printable(profile.key.name)},
            {"exists", !profile.facts.gone},
            {"type", text(fromUtf8(typeName(facts.type)))},
            {"encoding", text(printable(profile.encoding))},
            {"bytes", number(facts.bytes)},
            {"accuracy", fromUtf8(accuracyName(facts.accuracy))},
            {"length", number(facts.length)},
            {"ttl_ms", number(facts.ttlMs)},
            {"reads_per_s", diagnosis.evidence.reads},
            {"writes_per_s", diagnosis.evidence.writes},
            {"whole_reads_per_s", diagnosis.evidence.wholeReads},
            {"slow_hits", number(diagnosis.evidence.slowHits)},
            {"elements_seen", number(profile.seenElements)},
            {"seen_whole", profile.isWhole},
            {"findings", arrayOf(diagnosis.findings, findingJson)},
            {"histogram", arrayOf(bandsInUse(profile), bandJson)},
            {"largest", arrayOf(profile.largest, elementJson)},
            {"fields", arrayOf(fields, fieldJson)},
            {"groups", arrayOf(diagnosis.proposal.groups, groupJson)},
            {"why_not_split", text(whyNotSplit(diagnosis))},
            {"advice", arrayOf(advice, itemJson)}};
}

} // namespace kc
