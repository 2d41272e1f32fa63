#pragma once

#include "ui/base/celltable.h"
#include "ui/session/instance.h"
#include "ui/split/partchart.h"
#include "ui/split/progressview.h"

#include <QStackedWidget>

namespace kc::ui {

// What a plan would do, before anything is written.
class PreviewPage : public QWidget {
    Q_OBJECT
public:
    explicit PreviewPage(const Instance& instance);

    void showProgress(const SplitProgress& progress);
    void showPreview(const std::shared_ptr<const SplitPreview>& preview);
    void showProblem(const QString& text);

private:
    QWidget* makeDetails();
    void showFigures(const SplitPreview& preview);
    void showParts(const std::shared_ptr<const SplitPreview>& preview);
    void showNodes(const SplitPreview& preview);
    void showRemarks(const SplitPreview& preview);

    const Instance& m_instance;
    Callout* m_problem = new Callout("previewProblem");
    ProgressView* m_progress = new ProgressView;
    QWidget* m_progressCard;
    QWidget* m_result;
    Figure* m_count = new Figure("previewParts", tr("Parts"));
    Figure* m_largest = new Figure("previewLargest", tr("Largest part"));
    Figure* m_skew = new Figure("previewSkew", tr("Skew"));
    Figure* m_slots = new Figure("previewSlots", tr("Slots"));
    Figure* m_memory = new Figure("previewMemory", tr("Extra memory"));
    Figure* m_time = new Figure("previewTime", tr("Time to copy"));
    PartChart* m_chart = new PartChart;
    QTabBar* m_tabs = makeTabBar("previewDetails", {tr("Parts"), tr("Memory by node"), tr("Commands")});
    CellTable* m_parts;
    CellTable* m_nodes;
    QPlainTextEdit* m_commands = makeListing("previewCommands", tr("The commands that each step sends"));
    Callout* m_warnings = new Callout("previewWarnings");
    QLabel* m_consequences = makeParagraph();
    QLabel* m_collisions = makeParagraph();
};

} // namespace kc::ui
