#pragma once

#include "core/topology/deployment.h"

namespace kc {

// Finds the nodes behind an address, and asks each about itself. A node that does not answer is listed with the reason.
Result<Deployment> discover(const Endpoint& endpoint, JobControl& control);

// As discover(), but a cluster can also be found again through the nodes that were known.
Result<Deployment> rediscover(const Endpoint& endpoint, const Deployment& known, JobControl& control);

} // namespace kc
