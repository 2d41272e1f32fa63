#pragma once

#include "core/base/clock.h"

#include <QFutureWatcher>
#include <QTimer>
#include <QtConcurrentRun>

#include <stop_token>

namespace kc::ui {

// Lets go of a value on another thread: freeing ten million rows would stall the window.
inline void discard(std::shared_ptr<const void> value)
{
    if (value)
        QThreadPool::globalInstance()->start([value = std::move(value)]() mutable { value.reset(); });
}

// Keeps one derived value up to date, computing it off the GUI thread and one at a time.
template <typename T>
class Refresher {
public:
    using Value = std::shared_ptr<const T>;
    using Compute = std::function<Value(const std::stop_token&)>;

    // `prepare` runs on the GUI thread, and gives work that owns all that it reads.
    Refresher(std::function<Compute()> prepare, std::function<void()> onChanged)
        : m_prepare(std::move(prepare))
        , m_onChanged(std::move(onChanged))
    {
        m_rest.setSingleShot(true);
        QObject::connect(&m_rest, &QTimer::timeout, &m_rest, [this] { startIfDue(); });
        QObject::connect(&m_watcher, &QFutureWatcherBase::finished, &m_watcher, [this] { finish(); });
    }

    ~Refresher()
    {
        m_stop.request_stop();
        discard(std::move(m_value));
    }

    Q_DISABLE_COPY_MOVE(Refresher)

    const Value& value() const { return m_value; }
    bool isCurrent() const { return !m_due && !m_running; }

    // The user asked for something else: drops the work in hand.
    void refreshNow()
    {
        m_stop.request_stop();
        m_rest.stop();
        refreshSoon();
    }

    // More data has come. Rests between runs, so that a scan keeps most of the CPU however large its ledger is.
    void refreshSoon()
    {
        m_due = true;
        startIfDue();
    }

    void reset()
    {
        m_stop.request_stop();
        discard(std::exchange(m_value, nullptr));
        m_onChanged();
    }

private:
    void startIfDue()
    {
        if (!m_due || m_running || m_rest.isActive())
            return;
        m_due = false;
        m_running = true;
        m_stop = {};
        m_started = now();
        m_watcher.setFuture(QtConcurrent::run(
            [compute = m_prepare(), stop = m_stop.get_token()]() mutable { return std::exchange(compute, {})(stop); }));
    }

    void finish()
    {
        m_running = false;
        Value value = m_watcher.future().takeResult();
        if (m_stop.stop_requested()) {
            discard(std::move(value));
            startIfDue();
            return;
        }
        m_rest.start(
            std::chrono::duration_cast<std::chrono::milliseconds>(std::max<Seconds>(8 * since(m_started), 150ms)));
        Value old = std::exchange(m_value, std::move(value));
        m_onChanged();
        discard(std::move(old));
    }

    std::function<Compute()> m_prepare;
    std::function<void()> m_onChanged;
    Value m_value;
    QFutureWatcher<Value> m_watcher;
    QTimer m_rest;
    std::stop_source m_stop;
    TimePoint m_started;
    bool m_due = false;
    bool m_running = false;
};

} // namespace kc::ui
