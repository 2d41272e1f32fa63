// A slow link to each port, until standard input ends: bench_link MILLISECONDS PORT... Prints the ports to use.

#include "tests/support/relay.h"

#include <QCoreApplication>

#include <iostream>
#include <list>

int main(int argc, char** argv)
{
    const QCoreApplication application(argc, argv);
    const QStringList arguments = QCoreApplication::arguments();
    std::list<kc::test::Relay> links;
    for (const QString& port : arguments.mid(2))
        std::cout
            << links.emplace_back(port.toUShort(), std::chrono::milliseconds(arguments[1].toInt())).endpoint().port
            << ' ';
    std::cout << std::endl;
    std::cin.get();
    return 0;
}
