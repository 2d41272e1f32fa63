#pragma once

#include "core/advice/diagnosis.h"
#include "ui/base/celltable.h"
#include "ui/base/widgets.h"

namespace kc::ui {

// Which kind of big a key is, and the figures that show it.
class DetailsView : public QWidget {
    Q_OBJECT
public:
    DetailsView();

    void display(const Diagnosis& diagnosis);

signals:
    void wholeWanted();
    void groupsWanted();

private:
    void showFindings(const std::vector<Finding>& findings);
    void showSizes(const Diagnosis& diagnosis);
    void showFields(const Diagnosis& diagnosis);

    struct FindingLines {
        QWidget* whole;
        QLabel* evidence;
    };

    std::map<BigKind, FindingLines> m_findings;
    QLabel* m_coverage = makeParagraph({}, "muted");
    QPushButton* m_whole = makeButton(tr("See every element"), "examineWhole", "link");
    QPushButton* m_useGroups = makeButton(tr("Split into these groups…"), "useGroups");
    CellTable* m_histogram;
    CellTable* m_largest;
    CellTable* m_fields;
    CellTable* m_groups;
};

} // namespace kc::ui
