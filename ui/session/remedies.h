#pragma once

#include "core/remedy/remedyrequest.h"

#include <QObject>

namespace kc::ui {

class Instance;

class Remedies : public QObject {
    Q_OBJECT
public:
    explicit Remedies(Instance& /*instance*/) {}

    bool isAnyRunning() const { return false; }
};

} // namespace kc::ui
