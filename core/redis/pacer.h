#pragma once

#include "core/redis/info.h"

#include <functional>

namespace kc {

enum class Pace { Auto, Gentle, Full };

// Decides when a job may next load the server. The job says what each step cost, and the pacer spaces the steps so
// that they take no more than a share of the server's time: all of it while the server is idle, 5% once its
// own clients keep it busy.
//
// The clients' load is the main thread's CPU time over a short spell in which we send nothing (a "look"). Between
// looks, the command counter in a cheap INFO (a "glance") shows whether another look is needed.
class Pacer {
public:
    enum class Work {
        Commands,
        Monitoring, // slows other clients rather than stopping them, but for as long as it lasts
    };

    // `onReason` hears why the job is being held back, or an empty text when it no longer is.
    Pacer(Pace pace, Work work, std::function<void(const QString&)> onReason = {});

    double share() const;
    Seconds slice() const; // how much of the server's time one batch may take

    // A negative cost corrects an estimate that was too high.
    void charge(Seconds cost);
    void chargeFinished(Seconds cost); // for a step that has just taken this long
    Seconds timeUntilTurn() const { return m_nextTurn - now(); }

    bool needsLook() const;
    Status look(Connection& connection); // nothing may be in flight

    bool needsGlance() const;
    Batch startGlance();
    void finishGlance(std::string_view stats, int64_t ownCommands);

    // Something other than load that holds the job back; it is given as the reason until it is cleared.
    void setObstacle(const QString& obstacle);

    static double shareFor(double clientLoad, Work work);

private:
    struct Reading {
        TimePoint time;
        int64_t otherCommands = 0; // up to a constant
        std::optional<double> cpuSeconds;
    };

    static Result<std::optional<Reading>> takeReading(Connection& connection);
    QString reason() const;
    void explain();

    Pace m_pace;
    Work m_work;
    std::function<void(const QString&)> m_onReason;
    QString m_reason;
    QString m_obstacle;

    bool m_blind = false; // INFO is denied
    bool m_lookDue = true;
    double m_clientLoad = 0;
    double m_clientRateAtLook = 0;
    Reading m_lastReading;
    TimePoint m_lastLook;
    TimePoint m_lastGlance;
    TimePoint m_nextTurn;
    Seconds m_roundTrip{};
};

} // namespace kc
