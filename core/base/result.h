#pragma once

#include <QString>

#include <expected>

namespace kc {

struct Error {
    enum class Kind {
        Invalid,      // the user's input
        Disconnected, // worth another try
        Unavailable,  // the server is loading or busy; worth another try
        Lost,         // either of those, after trying for long enough
        Restarted,    // the address now leads to another server process
        Changed,      // a key is no longer what it was
        NeedsConsent, // the message states a risk; ask, then try again with the answer
        Credentials,
        Denied,
        Protocol,
        File,
        Stopped,
        Other,
    };

    Kind kind = Kind::Other;
    QString message; // plain text: the cause, then the next step

    bool isTransient() const { return kind == Kind::Disconnected || kind == Kind::Unavailable; }
};

template <typename T>
using Result = std::expected<T, Error>;
using Status = Result<void>;

inline std::unexpected<Error> fail(Error error)
{
    return std::unexpected(std::move(error));
}

inline std::unexpected<Error> fail(Error::Kind kind, QString message)
{
    return fail(Error{kind, std::move(message)});
}

} // namespace kc

// Returns from the calling function if the expression failed.
#define KC_TRY(...)                                                                                                    \
    do {                                                                                                               \
        if (auto&& kcOutcome = (__VA_ARGS__); !kcOutcome)                                                              \
            return ::kc::fail(std::move(kcOutcome.error()));                                                           \
    } while (false)

// Declares `name` with the value of the expression, or returns its error.
#define KC_LET(name, ...)                                                                                              \
    auto name##Outcome = (__VA_ARGS__);                                                                                \
    if (!name##Outcome)                                                                                                \
        return ::kc::fail(std::move(name##Outcome.error()));                                                           \
    auto& name = *name##Outcome // NOLINT(bugprone-macro-parentheses): a declaration
