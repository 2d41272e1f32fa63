#pragma once

#include "core/triage/heatsurvey.h"
#include "ui/base/celltable.h"
#include "ui/base/widgets.h"
#include "ui/session/instance.h"

namespace kc::ui {

// The readings of one source of heat, under a line that says what it measures.
class SurveyView : public QWidget {
    Q_OBJECT
public:
    SurveyView(Instance& instance, HeatSource source, const QString& tableName);

    void setSurvey(const HeatSurvey* survey);

private:
    void showRows();
    void pick(int row);

    Instance& m_instance;
    HeatSource m_source;
    std::vector<HeatReading> m_readings;
    QLabel* m_caption = makeParagraph({}, "muted");
    CellTable* m_table;
};

} // namespace kc::ui
