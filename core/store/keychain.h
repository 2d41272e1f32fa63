#pragma once

#include "core/store/profile.h"

class QObject;

namespace kc::keychain {

// The system's keychain, for a saved profile's passwords. These are for the main thread. Each calls back from its
// event loop, unless `context` is gone by then.

// Gives those of the needed secrets that the keychain has.
void read(const Profile& profile, QObject* context, const std::function<void(const Secrets&)>& done);
// Says whether all were stored. With no keychain they are not stored anywhere.
void write(const Profile& profile, const Secrets& secrets, QObject* context, const std::function<void(bool)>& done);
void forget(const Profile& profile, QObject* context, const std::function<void()>& done);

} // namespace kc::keychain
