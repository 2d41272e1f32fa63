#pragma once

#include "ui/base/widgets.h"
#include "ui/treemap/prefixmodel.h"
#include "ui/treemap/treemapview.h"

#include <QTreeView>

#include <set>

namespace kc::ui {

class TreemapPage : public QWidget {
    Q_OBJECT
public:
    explicit TreemapPage(Instance& instance);

signals:
    void ledgerWanted();

private:
    void adoptTree();
    void open(PatternId pattern);
    void pick(PatternId pattern);
    void showBreadcrumb();
    void showLegend();
    PatternId markedPattern() const;
    void showFilter();
    void savePicture();
    Measure measure() const { return static_cast<Measure>(m_measure->currentIndex()); }

    Instance& m_instance;
    std::shared_ptr<const PatternTree> m_tree;
    PatternId m_root = RootPattern;
    std::set<PatternId> m_expanded;
    bool m_isSyncing = false;

    TreemapView* m_map;
    PrefixModel* m_prefixes;
    QTreeView* m_table = new QTreeView;
    QHBoxLayout* m_breadcrumb = row({});
    QComboBox* m_measure = new Choice;
    QLabel* m_legend = new QLabel;
    QPushButton* m_save = makeButton(tr("Save PNG…"), "savePng");
    QPushButton* m_splitFamily = makeButton(tr("Split them all…"), "splitFamily", "link");
    QPushButton* m_showKeys = makeButton({}, "showKeys", "link");
};

} // namespace kc::ui
