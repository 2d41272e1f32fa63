#pragma once

#include "core/split/marker.h"
#include "core/split/site.h"
#include "core/split/steprun.h"
#include "core/transfer/guard.h"

namespace kc {

// One run of one step: a site, the job that holds its marker, and the report so far.
class Session : public Site {
public:
    using OnPage = std::function<Status(std::span<PartSet>)>;
    enum class Pages {
        All,            // as they are
        Usable,         // a source that is not fails; in a family, after the others have been handled
        UsableOrParked, // also those of which only a parked copy is left
    };

    Session(StepReport& report, const Endpoint& endpoint, const StepOptions& options, JobControl& control,
            Guarded<SplitProgress>& progress);

    JobRecord& job() { return m_report.job; }
    const JobState& state() const { return m_report.job.state; }
    StepReport& report() { return m_report; }
    const StepOptions& options() const { return m_options; }
    Marker& marker() { return m_marker; }
    Guard& guard() { return m_guard; }
    std::string recordKey() const; // of the parts that a quiet copy has made

    // Hands over the source, or a family's sources from a fresh scan, a page at a time.
    Status forEachPage(const QString& activity, Pages pages, const OnPage& onPage);
    Result<std::vector<std::string>> sources(bool withParked);

    // Compares elements and TTLs both ways, and puts the result in the report.
    Result<Verdict> compare(Baseline* baseline = nullptr);

    void setKeepsJournal(bool keeps) { m_keepsJournal = keeps; }
    // Takes on a state that the server holds.
    Status adopt(JobState state);
    Status commit(const JobState& state);
    Status setPhase(Phase phase);
    // Saves the digests and returns a state that names them.
    Result<JobState> withBaseline(const Baseline& baseline);
    const std::optional<Baseline>& baseline(); // none if it was taken on another computer

    Status move(JobState state, MarkerState to);
    // Waits until no application can still act on the marker's previous value, if that is not known yet.
    Status waitOut();

    void note(const QString& evidence);
    std::unexpected<Error> ask(Question question, const QString& text);

private:
    Status handlePage(std::span<const std::string> sources, Pages pages, const OnPage& onPage);
    Status reachDone();

    StepReport& m_report;
    const StepOptions& m_options;
    Guard m_guard;
    Marker m_marker;
    std::optional<Baseline> m_baseline;
    std::string m_baselineName;
    bool m_keepsJournal = true;
};

} // namespace kc
