#pragma once

#include "tests/support/testserver.h"

namespace kc::test {

// On the PATH, in /usr/sbin, or where ./dev servers unpacked it. Empty if it is nowhere.
QString findTool(const QString& name);
// Gives its output, and throws if it fails.
QByteArray runTool(const QString& name, const QStringList& arguments, const QString& folder = {});
QString writeFile(const QString& path, const QByteArray& contents); // for its owner only

// A program that ends with this object, or with the test however that ends.
class Daemon {
public:
    explicit Daemon(const QStringList& command, const QString& folderToRemove = {});
    ~Daemon();
    Q_DISABLE_COPY_MOVE(Daemon)

    void awaitPort(uint16_t port);

private:
    QProcess m_process;
};

// A private CA, and certificates that it signed.
class TestAuthority {
public:
    TestAuthority();

    QString caFile() const { return m_folder.filePath("ca.crt"); }
    // Makes NAME.crt and NAME.key, and gives the path without its ending.
    QString issue(const QString& name, const QString& alternativeNames, int days = 2);
    QStringList serverOptions(const QString& alternativeNames, int days = 2);

private:
    QTemporaryDir m_folder;
};

// A real sshd on loopback, and a client config that logs in to it as "bastion".
class TestBastion {
public:
    explicit TestBastion(const QString& passphrase = {});

    QString configFile() const { return m_client.filePath("config"); }
    uint16_t port() const { return m_port; }
    void trustHostKey();
    void trustAnotherHostKey();
    void addToConfig(const QByteArray& line);

private:
    QTemporaryDir m_client;
    QTemporaryDir m_host;
    uint16_t m_port = freePort();
    std::unique_ptr<Daemon> m_sshd;
};

} // namespace kc::test

#define KC_REQUIRE_TOOL(name)                                                                                          \
    if (kc::test::findTool(name).isEmpty())                                                                            \
    QSKIP(name " is missing; ./dev servers fetches it.")
