#pragma once

#include "core/base/job.h"

#include <QProcessEnvironment>

class QLocalServer;

namespace kc {

struct Prompt {
    enum class Kind { Secret, Confirmation };
    Kind kind = Kind::Secret;
    QString text;
};

// Asks the user, from a worker thread. Gives nothing if they decline, or once the job is stopped.
using Prompter = std::function<std::optional<QString>(const Prompt&, const JobControl&)>;

// Brings ssh's questions to a prompter. ssh runs one of our own programs to ask, which passes the question and the
// answer over a private socket, so that no secret is ever in a file, an argument or the environment.
class AskpassServer {
public:
    AskpassServer(const QString& socketPath, Prompter prompter);
    ~AskpassServer();
    Q_DISABLE_COPY_MOVE(AskpassServer)

    QProcessEnvironment environment() const; // for ssh
    // Answers a question if one is waiting, and says whether one was.
    bool serve(const JobControl& control);

    // The program that ssh is to run; by default, this one.
    static void setProgram(const QString& path);

private:
    std::unique_ptr<QLocalServer> m_listener;
    Prompter m_prompter;
};

// For the start of main(): if ssh ran this program to ask a question, relays it and gives the exit status.
std::optional<int> relayIfAskpass(int argc, char** argv);

} // namespace kc
