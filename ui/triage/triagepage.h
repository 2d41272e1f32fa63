#pragma once

#include "ui/session/instance.h"

#include <QWidget>

namespace kc::ui {

class TriagePage : public QWidget {
    Q_OBJECT
public:
    explicit TriagePage(Instance& /*instance*/) {}
};

} // namespace kc::ui
