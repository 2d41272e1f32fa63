#pragma once

#include "core/base/job.h"
#include "core/redis/endpoint.h"

namespace kc {

// A private server with the shop's data and traffic, for as long as this object lives.
class Demo {
public:
    // `onReady` is called once, on the demo's own thread, when the server is filled or has failed.
    explicit Demo(std::function<void(Result<Endpoint>)> onReady);

private:
    Job m_job;
};

} // namespace kc
