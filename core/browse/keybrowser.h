#pragma once

#include "core/keys/keyref.h"
#include "core/scan/elementreader.h"
#include "core/scan/readsession.h"

namespace kc {

struct ContentPage {
    std::vector<ScannedElement> elements;
    bool isLast = false;
};

// Looks at single keys on request, read-only and paced. For use on one worker thread; it connects when first asked.
class KeyBrowser {
public:
    static constexpr size_t PageElements = 100;

    KeyBrowser(Endpoint endpoint, JobControl& control, Pace pace = Pace::Auto);

    // A missing key comes back as gone. Measuring does not refresh a small key.
    Result<KeyFacts> measure(const KeyRef& key, const Thresholds& thresholds);

    // As measure(), but walks the key if the server cannot give its exact size without blocking.
    Result<KeyFacts> refine(const KeyRef& key, const std::function<void(double)>& onProgress = {});

    // Starts reading at the key's beginning.
    Result<KeyFacts> open(const KeyRef& key);
    Result<ContentPage> nextPage();

    JobControl& control() { return m_control; }

    // Connects to the key's node and database. The two below are valid after this or any call above has succeeded, and
    // until the next.
    Status reach(const KeyRef& key);
    ReadSession& session() { return *m_session; }
    const Deployment& deployment() const { return *m_deployment; }

private:
    Status connectTo(const Shard& shard);
    Result<Probe> probeHere(const KeyRef& key, const Thresholds& thresholds, KeyProber::Depth depth);
    Result<KeyFacts> probe(const KeyRef& key, const Thresholds& thresholds, KeyProber::Depth depth);

    Endpoint m_endpoint;
    JobControl& m_control;
    Pace m_pace;
    std::optional<Deployment> m_deployment;
    SlotSet m_sessionSlots;
    std::unique_ptr<ReadSession> m_session;
    std::unique_ptr<ElementReader> m_reader;
    int m_readerDatabase = 0;
    bool m_readsString = false;
};

} // namespace kc
