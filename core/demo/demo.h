#pragma once

#include "core/base/job.h"
#include "core/store/profile.h"

namespace kc {

// A private server with the shop's data and traffic, for as long as this object lives.
class Demo {
public:
    // `onReady` is called once, on the demo's own thread, when the server is filled or has failed.
    explicit Demo(std::function<void(Result<Endpoint>)> onReady);

    static Profile profileFor(const Endpoint& endpoint);
    static bool isDemo(const Profile& profile);

    // Stands in for an operator, who stops the writers of a key that is split in quiet mode.
    void holdWrites(bool holds) { m_holdsWrites = holds; }

private:
    std::atomic_bool m_holdsWrites = false;
    Job m_job;
};

} // namespace kc
