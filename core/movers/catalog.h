#pragma once

#include "core/plan/layout.h"
#include "core/transfer/keyreader.h"

#include <absl/container/flat_hash_set.h>

namespace kc {

// A source and its parts, as they were a moment ago.
struct PartSet {
    KeyProbe source;
    std::vector<std::string> labels; // in order: all of a fixed layout, or those that the manifest lists
    std::vector<KeyProbe> parts;     // one for each label; not all exist
    KeyProbe manifest;
    std::map<std::string, std::string> entries; // of the manifest
    std::vector<std::string> strangers;         // keys under a part's name that are not the job's
    absl::flat_hash_set<std::string> claimed;   // labels whose keys are the job's, whether or not they exist

    int64_t partsLength() const;
    int64_t partCount() const;
    std::vector<KeyProbe> keys() const; // that exist, the manifest last
    Status checkNoStrangers() const;
};

Error takenName(std::string_view key);

// Knows which keys are a job's parts. A name is put on record before the key is made, so that whatever else turns up
// under it is known for someone else's.
//
// The record is the manifest, if the layout has one. Otherwise it is a set beside the marker until the application
// starts to make parts too; from then on, and for a family, all the layout's names are the job's.
class Catalog {
public:
    Catalog(KeyReader& reader, const Layout& layout)
        : m_reader(reader)
        , m_layout(layout)
    {
    }

    void setRecordKey(std::string key) { m_recordKey = std::move(key); }

    Result<std::vector<PartSet>> list(std::span<const std::string> sources);
    Status claim(PartSet& set, std::vector<std::string> labels);
    // Puts labels on record without asking whose the keys are.
    Status record(PartSet& set, const std::vector<std::string>& labels);
    // Unlinks parts. With `forget`, their labels leave the manifest too; of pages or chunks they must be the last.
    Status remove(PartSet& set, const std::vector<std::string>& labels, bool forget);

private:
    Status readManifests(std::vector<PartSet>& sets);
    Result<std::vector<std::string>> labelsIn(const PartSet& set) const;
    Result<absl::flat_hash_set<std::string>> readRecord();
    bool isNumbered() const;

    KeyReader& m_reader;
    const Layout& m_layout;
    std::string m_recordKey; // empty while none is kept
};

} // namespace kc
