#include "core/movers/catalog.h"

#include "core/base/units.h"
#include "core/keys/keylabels.h"

#include <QObject>

namespace kc {
namespace {

constexpr size_t LabelsPerWrite = 200;
// The application adds pages and periods of its own, so a manifest may list more than a plan may make.
constexpr int64_t MostListedParts = 20 * SplitPlan::MostParts;

std::optional<int64_t> numberIn(const PartSet& set, const std::string& field)
{
    const auto entry = set.entries.find(field);
    return entry == set.entries.end() ? std::nullopt : parseNumber(entry->second);
}

void disown(PartSet& set, KeyProbe& key)
{
    set.strangers.push_back(key.key);
    key = {std::move(key.key)};
}

} // namespace

int64_t PartSet::partsLength() const
{
    int64_t total = 0;
    for (const KeyProbe& part : parts)
        total += part.length;
    return total;
}

int64_t PartSet::partCount() const
{
    return std::ranges::count_if(parts, &KeyProbe::exists);
}

std::vector<KeyProbe> PartSet::keys() const
{
    std::vector<KeyProbe> found;
    std::ranges::copy_if(parts, std::back_inserter(found), &KeyProbe::exists);
    if (manifest.exists())
        found.push_back(manifest);
    return found;
}

Status PartSet::checkNoStrangers() const
{
    return strangers.empty() ? Status() : fail(takenName(strangers[0]));
}

Error takenName(std::string_view key)
{
    return {Error::Kind::Changed,
            QObject::tr("The name “%1” collides with a key that exists and that this job did not make. That key was "
                        "left alone. Use another template, or move the key away.")
                .arg(nameLabel(key))};
}

bool Catalog::isNumbered() const
{
    return m_layout.plan().strategy == Strategy::Pages || m_layout.plan().strategy == Strategy::Chunks;
}

Status Catalog::readManifests(std::vector<PartSet>& sets)
{
    std::vector<std::string> names;
    names.reserve(sets.size());
    for (const PartSet& set : sets)
        names.push_back(m_layout.manifestKey(set.source.key));
    KC_LET(manifests, m_reader.probe(names, KeyType::Hash));
    for (size_t i = 0; i < sets.size(); ++i) {
        if (manifests[i].exists() && (manifests[i].type != KeyType::Hash || manifests[i].length > MostListedParts))
            disown(sets[i], manifests[i]);
        sets[i].manifest = manifests[i];
    }
    return m_reader.read(manifests, [&](std::span<const Found> found) {
        for (const Found& field : found)
            sets[field.key].entries.emplace(field.element.name, field.element.value);
        return Status();
    });
}

Result<std::vector<std::string>> Catalog::labelsIn(const PartSet& set) const
{
    if (m_layout.isFixed())
        return m_layout.fixedLabels();
    std::vector<std::string> labels;
    if (!isNumbered() || set.entries.empty()) {
        for (const auto& [label, value] : set.entries)
            labels.push_back(label);
        std::ranges::stable_sort(labels, {}, [&](const std::string& label) { return numberIn(set, label); });
        // Left to right, as in the source: a list that is pushed on the left has its latest period first.
        if (m_layout.plan().type == KeyType::List && m_layout.plan().pushesLeft)
            std::ranges::reverse(labels);
        return labels;
    }
    const auto head = numberIn(set, "head");
    const auto tail = numberIn(set, "tail");
    if (!head || !tail || *tail == INT64_MAX
        || static_cast<double>(*tail) - static_cast<double>(*head) > MostListedParts)
        return fail(Error::Kind::Changed,
                    QObject::tr("The manifest “%1” is damaged: its head and tail must be the first and last part's "
                                "numbers. It was left alone.")
                        .arg(nameLabel(set.manifest.key)));
    for (int64_t number = *head; number <= *tail; ++number)
        labels.push_back(std::to_string(number));
    return labels;
}

Result<absl::flat_hash_set<std::string>> Catalog::readRecord()
{
    absl::flat_hash_set<std::string> labels;
    KC_LET(record, m_reader.probe({&m_recordKey, 1}, KeyType::Set));
    KC_TRY(m_reader.read(record, [&](std::span<const Found> found) {
        for (const Found& label : found)
            labels.emplace(label.element.name);
        return Status();
    }));
    return labels;
}

Result<std::vector<PartSet>> Catalog::list(std::span<const std::string> sources)
{
    KC_LET(probes, m_reader.probe(sources, m_layout.plan().type));
    std::vector<PartSet> sets;
    for (KeyProbe& source : probes)
        sets.push_back({std::move(source)});
    if (!m_layout.isFixed())
        KC_TRY(readManifests(sets));

    std::vector<std::string> names;
    for (PartSet& set : sets) {
        KC_LET(labels, labelsIn(set));
        set.labels = std::move(labels);
        for (const std::string& label : set.labels)
            names.push_back(m_layout.partKey(set.source.key, label));
        KC_LET(claimed,
               m_recordKey.empty() ? absl::flat_hash_set<std::string>(set.labels.begin(), set.labels.end())
                                   : readRecord());
        set.claimed = std::move(claimed);
    }
    KC_LET(parts, m_reader.probe(names, m_layout.partType()));
    auto part = parts.begin();
    for (PartSet& set : sets) {
        for (const std::string& label : set.labels) {
            if (part->exists() && (part->type != m_layout.partType() || !set.claimed.contains(label)))
                disown(set, *part);
            set.parts.push_back(std::move(*part++));
        }
    }
    return sets;
}

Status Catalog::claim(PartSet& set, std::vector<std::string> labels)
{
    std::erase_if(labels, [&](const std::string& label) { return set.claimed.contains(label); });
    if (labels.empty())
        return {};
    if (std::ssize(set.claimed) + std::ssize(labels) > MostListedParts)
        return fail(
            Error::Kind::Changed,
            QObject::tr("This would make more than %1 parts. Make them larger.").arg(formatCount(MostListedParts)));
    Link& link = m_reader.link();
    Calls calls = link.calls();
    for (const std::string& label : labels) {
        const std::string key = m_layout.partKey(set.source.key, label);
        if (!m_layout.checkPartKey(set.source.key, key))
            return fail(takenName(key));
        calls.add({"EXISTS", key});
    }
    KC_LET(taken, link.ask(std::move(calls)));
    for (const std::string& label : labels) {
        if (taken.take().integer() == 0)
            continue;
        // With dual writes the application may have just made it, and then it has listed it first.
        KC_LET(listed, m_layout.isFixed() ? Answers() : link.ask({"HEXISTS", set.manifest.key, label}));
        if (m_layout.isFixed() || listed[0].integer() == 0)
            return fail(takenName(m_layout.partKey(set.source.key, label)));
    }
    return record(set, labels);
}

Status Catalog::record(PartSet& set, const std::vector<std::string>& labels)
{
    Link& link = m_reader.link();
    for (size_t first = 0; first < labels.size(); first += LabelsPerWrite) {
        Calls calls = link.calls();
        for (const std::string& label :
             std::span(labels).subspan(first, std::min(LabelsPerWrite, labels.size() - first))) {
            if (m_layout.isFixed()) {
                calls.add({"SADD", m_recordKey, label});
            } else if (isNumbered()) {
                const int64_t number = parseNumber(label).value_or(0);
                set.entries["head"] = std::to_string(std::min(number, numberIn(set, "head").value_or(number)));
                set.entries["tail"] = std::to_string(std::max(number, numberIn(set, "tail").value_or(number)));
                calls.add({"HSET", set.manifest.key, "head", set.entries["head"], "tail", set.entries["tail"]});
            } else {
                const bool keepsOrder = m_layout.plan().strategy == Strategy::JsonKeys;
                calls.add({"HSET", set.manifest.key, label, keepsOrder ? std::to_string(set.claimed.size()) : "1"});
            }
            set.claimed.insert(label);
        }
        // The next write is sent only once this one is acknowledged.
        KC_TRY(link.write(std::move(calls)));
    }
    return {};
}

Status Catalog::remove(PartSet& set, const std::vector<std::string>& labels, bool forget)
{
    Link& link = m_reader.link();
    for (size_t first = 0; first < labels.size(); first += LabelsPerWrite) {
        const auto some = std::span(labels).subspan(first, std::min(LabelsPerWrite, labels.size() - first));
        Calls parts = link.calls();
        Calls manifest = link.calls();
        for (const std::string& label : some) {
            parts.add({"UNLINK", m_layout.partKey(set.source.key, label)});
            if (forget && !isNumbered())
                manifest.add({"HDEL", set.manifest.key, label});
        }
        KC_TRY(link.write(std::move(parts)));
        KC_TRY(link.write(std::move(manifest)));
    }
    if (!forget || labels.empty())
        return {};
    for (const std::string& label : labels)
        set.claimed.erase(label);
    if (!isNumbered())
        return {};
    set.entries["tail"] = std::to_string(parseNumber(labels[0]).value_or(0) - 1);
    Calls calls = link.calls();
    if (set.claimed.empty())
        calls.add({"UNLINK", set.manifest.key});
    else
        calls.add({"HSET", set.manifest.key, "tail", set.entries["tail"]});
    return link.write(std::move(calls));
}

} // namespace kc
