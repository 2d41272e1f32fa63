#pragma once

#include "ui/session/instance.h"

#include <QLineEdit>

namespace kc::ui {

// Finds a key by its name, with no scan.
class LookUpBox : public QLineEdit {
    Q_OBJECT
public:
    // With no database chosen, it tries each that holds keys.
    LookUpBox(Instance& instance, std::function<std::optional<int>()> chosenDatabase);

private:
    void lookUp();

    Instance& m_instance;
    std::function<std::optional<int>()> m_chosenDatabase;
};

} // namespace kc::ui
