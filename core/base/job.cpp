#include "core/base/job.h"

#include <QObject>

namespace kc {

void JobControl::stop()
{
    const std::scoped_lock lock(m_mutex);
    m_stopped = true;
    m_changed.notify_all();
}

void JobControl::setPaused(bool paused)
{
    const std::scoped_lock lock(m_mutex);
    m_paused = paused;
    m_changed.notify_all();
}

Status JobControl::checkStop() const
{
    if (m_stopped)
        return fail(Error::Kind::Stopped, QObject::tr("Stopped."));
    return {};
}

Status JobControl::waitWhilePaused()
{
    std::unique_lock lock(m_mutex);
    m_changed.wait(lock, [this] { return m_stopped || !m_paused; });
    return checkStop();
}

Status JobControl::sleepFor(Seconds time)
{
    std::unique_lock lock(m_mutex);
    if (time > 0s)
        m_changed.wait_for(lock, time, [this] { return m_stopped.load(); });
    return checkStop();
}

Job::Job(std::function<void(JobControl&)> work)
    : m_thread([this, work = std::move(work)] {
        work(m_control);
        m_done.set_value();
    })
{
}

Job::~Job()
{
    m_control.stop();
    m_thread.join();
}

bool Job::waitFor(Seconds time) const
{
    return m_finished.wait_for(time) == std::future_status::ready;
}

} // namespace kc
