#pragma once

#include "core/plan/layout.h"
#include "tests/facade/plans.h"
#include "tests/support/testcluster.h"

namespace kc::test {

// One logical key: a sample's plan on a server or cluster, and what the server holds of it.
class Subject {
public:
    Subject(const QString& name, TestServer& server);
    Subject(const QString& name, TestCluster& cluster);

    const QString& name() const { return m_name; }
    const SplitPlan& plan() const { return m_layout.plan(); }
    const Layout& layout() const { return m_layout; }
    const std::string& id() const { return m_id; }
    std::string source() const { return plan().isFamily ? m_layout.sourceWithId(m_id) : plan().source; }
    std::string part(std::string_view label) const { return m_layout.partKey(source(), label); }
    Endpoint endpoint() const { return m_nodes.front()->endpoint(); }
    QByteArray ports() const;
    int instance() const { return m_instance; }

    Subject withId(std::string id) const;
    // From now on, drivers use new facades for it, as a restarted application would.
    void restart();

    // On the node that holds the command's second word.
    Replies call(Command command) const;
    int64_t number(Command command) const { return call(command).front().integer().value_or(-1); }

    // Moves the marker as a job would, and restarts rather than waits.
    void mark(std::string_view state);
    void loseMarker() const;
    std::string state() const;

    std::vector<std::string> labels() const;      // of the parts that exist, and the manifest
    int64_t expiryOf(std::string_view key) const; // in Unix milliseconds, or as PTTL has it if there is none

private:
    Subject(const QString& name, std::vector<TestServer*> nodes);
    TestServer& nodeOf(std::string_view key) const;

    QString m_name;
    Layout m_layout;
    std::vector<TestServer*> m_nodes;
    std::string m_id;
    int m_instance = 0;
};

} // namespace kc::test
