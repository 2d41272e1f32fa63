#pragma once

#include "ui/base/widgets.h"

namespace kc::ui {

// Its items are in the order of Pace.
inline QComboBox* makePaceChoice()
{
    auto* choice = new Choice({QObject::tr("Auto pace"), QObject::tr("Gentle pace"), QObject::tr("Full speed")});
    choice->setAccessibleName(QObject::tr("Pace"));
    choice->setToolTip(
        plainToolTip(QObject::tr("Auto: full speed on an idle server, giving way as its clients need it.\n"
                                 "Gentle: always at most 5% of the server's time.\n"
                                 "Full speed: competes with the server's own clients.")));
    return choice;
}

} // namespace kc::ui
