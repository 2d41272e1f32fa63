#pragma once

#include <QObject>

namespace kc::ui {

class Instance;

class WorkList : public QObject {
    Q_OBJECT
public:
    explicit WorkList(Instance& /*instance*/) {}
};

} // namespace kc::ui
