#pragma once

#include "core/base/clock.h"
#include "core/base/result.h"

#include <atomic>
#include <condition_variable>
#include <functional>
#include <future>
#include <mutex>
#include <thread>

namespace kc {

// How one thread pauses or stops the work of another. Every wait in the core goes through one of these.
class JobControl {
public:
    void stop();
    void setPaused(bool paused);
    bool isStopped() const { return m_stopped; }
    bool isPaused() const { return m_paused; }

    // For the worker. Each fails with Error::Kind::Stopped once stop() was called.
    Status checkStop() const;
    Status waitWhilePaused();
    Status sleepFor(Seconds time);

private:
    std::mutex m_mutex;
    std::condition_variable m_changed;
    std::atomic_bool m_stopped = false;
    std::atomic_bool m_paused = false;
};

// Runs a function on a thread of its own. Destroying the job stops the function and waits for it.
class Job {
public:
    explicit Job(std::function<void(JobControl&)> work);
    ~Job();
    Q_DISABLE_COPY_MOVE(Job)

    JobControl& control() { return m_control; }
    const JobControl& control() const { return m_control; }
    bool isDone() const { return waitFor(0s); }
    bool waitFor(Seconds time) const;

private:
    JobControl m_control;
    std::promise<void> m_done;
    std::future<void> m_finished = m_done.get_future();
    std::thread m_thread;
};

} // namespace kc
