#include "tests/faults/application.h"

namespace kc::test {
namespace {

// Many scenarios share the machine. The nudge, not the rate, puts writes where they hurt.
constexpr auto Pause = 8ms;

} // namespace

Application::Application(World& world, Nudge& nudge, Dice& dice, bool hasHotElement)
    : m_world(world)
{
    start(dice.seed(), [](Writer& writer) {
        writer.actAtRandom();
        std::this_thread::sleep_for(Pause);
    });
    start(dice.seed(), [this](Writer& writer) {
        if (m_isStalling)
            m_stallsAcrossMoves += writer.actAfterStalling();
        else
            writer.actAtRandom();
        std::this_thread::sleep_for(Pause);
    });
    start(dice.seed(), [this, &nudge, hasHotElement](Writer& writer) {
        m_isIgnoringMarker.update([&](bool isIgnoring) {
            if (isIgnoring)
                writer.addIgnoringMarker();
        });
        hasHotElement ? writer.actOnHotElement() : writer.actAtRandom();
        nudge.rest(Pause);
    });
}

void Application::start(uint64_t seed, const std::function<void(Writer&)>& turn)
{
    m_writers.emplace_back([this, seed, turn](JobControl& control) {
        try {
            for (Writer writer(m_world, seed); !control.isStopped();)
                turn(writer);
        } catch (const std::exception&) {
            m_failure.update([](std::exception_ptr& first) { first = first ? first : std::current_exception(); });
        }
    });
}

void Application::setStopped(bool isStopped)
{
    const std::scoped_lock lock(m_world.mutex);
    m_world.areWritersStopped = isStopped;
}

bool Application::isStopped() const
{
    const std::scoped_lock lock(m_world.mutex);
    return m_world.areWritersStopped;
}

void Application::check() const
{
    if (const std::exception_ptr failure = m_failure.get())
        std::rethrow_exception(failure);
}

void Application::setIgnoringMarker(bool isIgnoring)
{
    m_isIgnoringMarker.update([isIgnoring](bool& value) { value = isIgnoring; });
}

} // namespace kc::test
