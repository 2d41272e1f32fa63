#pragma once

#include "core/redis/askpass.h"
#include "core/redis/endpoint.h"

namespace kc {

enum class Secret { Password, SentinelPassword };
using Secrets = std::map<Secret, std::string>;

// How to reach a deployment, as the user gave it. A saved one holds no secret.
struct Profile {
    QString id; // names its secrets in the keychain; empty until it is saved
    QString name;
    QString color; // #rrggbb, or empty
    QString url;
    QString passwordFile;
    QString sentinelUser;
    QString sentinelPasswordFile;
    QString caFile;
    QString certificateFile;
    QString keyFile;
    QString serverName;
    QString sshHost;
    QString sshConfigFile;
    QString addressMap;
    bool hasPassword = false; // in the keychain, or to be asked for
    bool hasSentinelPassword = false;
    bool insecure = false;
    bool primaryOnly = false;
    bool writable = false;
    bool showsGb18030 = false;

    bool operator==(const Profile&) const = default;

    // Moves a password from the URL to `secrets`, spells the URL in its usual way, and makes paths absolute.
    Status normalise(Secrets& secrets);
    // Those that must come from the keychain or the user.
    std::vector<Secret> secretsNeeded() const;
    QString promptFor(Secret secret) const;
    // Reads any password files. Nothing is connected yet.
    Result<Endpoint> toEndpoint(const Secrets& secrets, const Prompter& sshPrompter) const;
};

// The first line of a file that only its owner may read.
Result<std::string> readPasswordFile(const QString& path);

} // namespace kc
