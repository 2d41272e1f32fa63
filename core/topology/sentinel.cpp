#include "core/topology/sentinel.h"

#include "core/base/text.h"

#include <QObject>
#include <QStringList>

namespace kc {
namespace {

Address addressOf(Reply host, Reply port)
{
    return {abbreviated(host.text(), 255), parseNumber<uint16_t>(port.text()).value_or(0)};
}

QString watchedNames(Connection& sentinel)
{
    QStringList names;
    if (const Result<Replies> primaries = sentinel.call({"SENTINEL", "MASTERS"})) {
        for (const Reply primary : primaries->front())
            names << abbreviated(primary.field("name").text(), 60);
    }
    return names.isEmpty() ? QObject::tr("none that it will list") : names.mid(0, 20).join(", ");
}

Result<SentinelAnswer> ask(Connection& sentinel, const std::string& name)
{
    KC_TRY(sentinel.open());
    KC_LET(primary, sentinel.call({"SENTINEL", "GET-MASTER-ADDR-BY-NAME", name}));
    if (primary.front().size() != 2)
        return fail(Error::Kind::Other,
                    QObject::tr("It does not know the name “%1”. The primaries that it watches: %2.")
                        .arg(abbreviated(name, 60), watchedNames(sentinel)));
    SentinelAnswer answer{addressOf(primary.front()[0], primary.front()[1]), {}};
    KC_LET(replicas, sentinel.attempt({"SENTINEL", "REPLICAS", name}));
    for (const Reply replica : replicas ? replicas->front() : Reply()) {
        if (replica.field("flags").text().find("_down") == std::string_view::npos)
            answer.replicas.push_back(addressOf(replica.field("ip"), replica.field("port")));
    }
    return answer;
}

} // namespace

Result<SentinelAnswer> askSentinels(const Endpoint& endpoint, JobControl& control)
{
    const SentinelGroup& group = *endpoint.sentinel;
    std::optional<Error> failure;
    for (const Address& address : group.addresses) {
        Endpoint target = endpoint;
        target.host = address.host;
        target.port = address.port;
        target.user = group.user;
        target.password = group.password;
        Connection sentinel(target, control);
        Result<SentinelAnswer> answer = ask(sentinel, group.primaryName);
        if (answer || control.isStopped())
            return answer;
        Error& error = answer.error();
        error.message = QObject::tr("Sentinel %1: %2").arg(address.text(), error.message);
        if (error.kind == Error::Kind::Credentials)
            error = {Error::Kind::Denied,
                     QObject::tr("%1 A Sentinel has its own user and password.").arg(error.message)};
        if (!failure || (failure->isTransient() && !error.isTransient())) // a refusal says more than silence
            failure = error;
    }
    return fail(*failure);
}

Error explainBareSentinel(Connection& sentinel)
{
    const Endpoint& endpoint = sentinel.endpoint();
    return {
        Error::Kind::Other,
        QObject::tr("%1 is a Sentinel, which holds no keys. Connect to %2+sentinel://%1/NAME. The primaries that it "
                    "watches: %3.")
            .arg(endpoint.address(), endpoint.tls ? "rediss" : "redis", watchedNames(sentinel))};
}

} // namespace kc
